"""The table of formats, for `gaintree export`, any other `-o`, and the studio's downloads.

The command's help lists them, so a writer imports what it needs only when it is called.
"""

from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gaintree.model import Model
    from gaintree.predict.counting import NewRows
    from gaintree.render.report.command import ReportOrigin
    from gaintree.tree.worksheet import Worksheet


class ExportFormat(NamedTuple):
    """A kind of file that a model can be written as."""

    name: str
    suffixes: tuple[str, ...]  # of the files that are taken to be of this format, the usual first
    media_type: str
    writer: Callable[..., Any]  # from a model and the options to bytes, or to what prints as text
    options: tuple[str, ...] = ()  # the writer's keyword arguments
    for_programs: bool = False  # and so it has the names, and no labels
    check: Callable[[], object] = lambda: None  # refuses the format if this machine cannot write it

    def contents(self, model: "Model", **options: Any) -> str | bytes:
        """What a file of this format holds. Text ends in a line break."""
        written = self.writer(model, **options)
        return written if isinstance(written, bytes) else str(written).removesuffix("\n") + "\n"


def _method(name: str) -> Callable[..., Any]:
    """The writer that calls this method of Model."""
    return lambda model, **options: getattr(model, name)(**options)


def _dict_text(model: "Model") -> str:
    """The text of `Model.to_dict`, without `repr`'s limit on depth."""
    from gaintree.render.text.nested_dict import to_dict_text

    return to_dict_text(model.with_labels(False).schema, model.tree)


def _report(
    model: "Model",
    title: str | None = None,
    new_rows: "NewRows | None" = None,
    origin: "ReportOrigin | None" = None,
) -> str:
    """The page of `Model.to_html`, given test rows that are already counted."""
    from gaintree.model import report_with

    return report_with(model, new_rows, title, origin)


def _model_json(model: "Model") -> str:
    """The text that `Model.save` writes."""
    from gaintree.model import saved_text

    return saved_text(model)


def _handout(model: "Model", worksheet: "Worksheet") -> str:
    from gaintree.render.worksheet.handout import to_handout

    return to_handout(model.schema, model.tree, worksheet)


def _check_png() -> None:
    from gaintree.render.pictures.png import png_renderer

    png_renderer()


_PICTURE_OPTIONS = ("max_depth", "direction", "title")
_SQL_OPTIONS = ("dialect", "output", "positive")
_TABLE = (
    ExportFormat("text", (".txt",), "text/plain", _method("to_text")),
    ExportFormat("dict", (), "text/plain", _dict_text, for_programs=True),
    ExportFormat("rules", (), "text/plain", _method("to_rules"), ("only",)),
    ExportFormat("svg", (".svg",), "image/svg+xml", _method("to_svg"), _PICTURE_OPTIONS),
    ExportFormat(
        "png", (".png",), "image/png", _method("to_png"), _PICTURE_OPTIONS, check=_check_png
    ),
    ExportFormat("html", (".html", ".htm"), "text/html", _report, ("title", "new_rows", "origin")),
    ExportFormat("dot", (".dot", ".gv"), "text/vnd.graphviz", _method("to_dot")),
    ExportFormat("mermaid", (".mmd",), "text/vnd.mermaid", _method("to_mermaid")),
    ExportFormat(
        "sql", (".sql",), "application/sql", _method("to_sql"), _SQL_OPTIONS, for_programs=True
    ),
    ExportFormat("python", (".py",), "text/x-python", _method("to_python"), for_programs=True),
    ExportFormat(
        "pmml", (".pmml", ".xml"), "application/xml", _method("to_pmml"), for_programs=True
    ),
    ExportFormat("model", (".json",), "application/json", _model_json),
)
FORMATS = {each.name: each for each in _TABLE}
# It needs the training rows, so a saved model cannot be written as one.
HANDOUT = ExportFormat("hand-out", (".md",), "text/markdown", _handout, ("worksheet",))


def format_by_suffix(path: str) -> ExportFormat | None:
    """The format that a file's name ends in, if there is one."""
    suffix = PurePath(path).suffix.lower()
    return next((each for each in (*_TABLE, HANDOUT) if suffix in each.suffixes), None)
