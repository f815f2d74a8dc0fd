"""Writes a model where `-o` says, in the format that the file's name ends in."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gaintree.cli.console import open_output
from gaintree.errors import GaintreeError
from gaintree.formats import FORMATS, HANDOUT, ExportFormat, format_by_suffix
from gaintree.support.terminal import write_result

if TYPE_CHECKING:
    from gaintree.model import Model

MODEL = FORMATS["model"]
# Each promises a kind of file that gaintree cannot write.
OTHER_SUFFIXES = (
    *(".eps", ".gif", ".jpeg", ".jpg", ".tiff", ".webp"),
    *(".docx", ".pdf", ".pptx", ".tex"),
    *(".csv", ".parquet", ".tsv", ".xlsx"),
    *(".joblib", ".onnx", ".pickle", ".pkl"),
)
NEEDS_ROWS = "A hand-out is written as a tree is learned: gaintree fit DATA --steps -o solution.md"

ModelOutput = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Save the model as .json, or write it as .svg, .png, .html, .sql and so on.",
    ),
]


def output_format(output: str | None, has_worksheet: bool = False) -> ExportFormat:
    """The format of a command's `-o`. A name such as `churn.model` gets the model itself.

    Ask for it before the work is done, so that a bad name wastes no time.
    """
    format, suffix = format_by_suffix(output or ""), PurePath(output or "").suffix
    if format is None and suffix.lower() not in OTHER_SUFFIXES:
        return MODEL
    if format is HANDOUT and not has_worksheet:
        raise GaintreeError(NEEDS_ROWS)
    if format is None:
        others = [*FORMATS.values(), *[HANDOUT] * has_worksheet]
        suffixes = [each.suffixes[0] for each in others if each.suffixes and each is not MODEL]
        raise GaintreeError(
            f"No format ends in {suffix!r}. End the name in .json to save the model, or in one of "
            f"{', '.join(suffixes)}."
        )
    format.check()
    return format


def refuse_other_format(flag: str, path: str | None, format: ExportFormat) -> None:
    """Refuses the name of another format, for a flag that writes only this one."""
    if path is not None and format_by_suffix(path) not in (format, None):
        suffix = format.suffixes[0]
        kind = suffix[1:].upper()
        raise GaintreeError(f"{flag} writes {kind}, so {path!r} will not do. End it in {suffix}.")


def write_model(model: "Model", format: ExportFormat, path: str | None, /, **options: Any) -> None:
    """Writes a model to a file, or to standard output for None. `options` are the format's."""
    if format is MODEL:  # which may be large, and is saved a piece at a time
        model.save(path or "")
        return
    contents = format.contents(model, **options)
    if isinstance(contents, str):
        with open_output(path) as file:
            write_result(contents, file)
        return
    with open_output(path, "wb") as file:
        if file.isatty():
            raise GaintreeError(
                f"A terminal cannot show a {format.name.upper()}. Add -o tree{format.suffixes[0]}."
            )
        file.write(contents)
