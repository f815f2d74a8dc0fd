"""`gaintree edit`: change a saved tree, one option at a time."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option
from typer.core import TyperCommand

from gaintree.cli.console import check_saved, notify, show
from gaintree.cli.options import Data, ModelPath, Threads, given_options, with_option_groups
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions, TableOptions

if TYPE_CHECKING:
    from gaintree.editing import Editor

EXAMPLES = {
    "split": "1:income, 1:income=20000,50000 or '1:grade=A,B|C'",
    "prune": "3",
    "grow": "2; 2:4 for at most 4 leaves; 2::3 for at most 3 levels",
}
NUMBER = r"\s*([0-9]{1,18})\s*"
FORMS = {
    "split": rf"{NUMBER}:(.+)",
    "prune": NUMBER,
    "grow": rf"{NUMBER}(?::(?:{NUMBER})?(?::{NUMBER})?)?",
}
GROUPED = re.compile(r"(?<![\d.])\d{1,3},\d{3}(?!\d)")  # as the tree prints a large number
VALUE = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^,|]*?))\s*([,|]|\Z)')


class InOrder(TyperCommand):
    """Keeps the order in which options were given, which typer forgets."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["order"] = [each.name for each in self.make_parser(ctx).parse_args([*args])[2]]
        return super().parse_args(ctx, args)


@with_option_groups
def edit(
    context: Context,
    model: ModelPath,
    data: Data,
    *,
    split: Annotated[
        list[str] | None,
        Option(metavar="NODE:COLUMN[=AT]", help=f"Split a node: {EXAMPLES['split']}."),
    ] = None,
    prune: Annotated[list[str] | None, Option(metavar="NODE", help="Make a node a leaf.")] = None,
    grow: Annotated[
        list[str] | None,
        Option(
            metavar="NODE[:LEAVES[:DEPTH]]",
            help="Learn again below a node; splits made by hand stay.",
        ),
    ] = None,
    undo: Annotated[
        int, Option("--undo", count=True, show_default=False, help="Take back the last change.")
    ] = 0,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Save the new model here.")
    ] = None,
    validation: Annotated[
        str | None,
        Option(metavar="FILE", help="The table that the model was pruned against, for --grow."),
    ] = None,
    threads: Threads = None,
    table: TableOptions,
    files: FileOptions,
) -> None:
    """Split, prune and grow a saved tree's nodes, in the order given.

    Nodes are numbered again after each change. With no change, it prints their numbers.
    """
    check_saved([output], [data, validation])
    texts = {"split": split or [], "prune": prune or [], "grow": grow or [], "undo": [""] * undo}
    changes = [(name, texts[name].pop(0)) for name in context.meta["order"] if name in texts]
    parsed = [_parts(*change) for change in changes]
    editor = opened_editor(model, data, table, files, validation=validation, threads=threads)
    for (name, text), parts in zip(changes, parsed, strict=True):
        try:
            _change(editor, name, *parts)
        except GaintreeError as error:
            raise GaintreeError(f"At {f'--{name} {text}'.strip()}: {error}") from None
    notify(editor.model.notices)
    if output is not None:
        editor.model.save(output)
    elif changes:
        notify(["Nothing was saved. To keep this tree, add -o and a file's name."])
    show(str(editor))


def opened_editor(
    model: str, data: str, table: TableOptions, files: FileOptions, **more: Any
) -> "Editor":
    """An editor of a saved model. An option that was not given stays the model's."""
    from gaintree import load
    from gaintree.editing import edit

    return edit(data, model=load(model), **given_options(table, files, **more))


def _parts(name: str, text: str) -> tuple[str | None, ...]:
    match = re.fullmatch(FORMS.get(name, ""), text, re.DOTALL)
    if not match:
        raise GaintreeError(f"--{name} takes a node's number, as {EXAMPLES[name]}; not {text!r}.")
    return match.groups()


def _change(
    editor: "Editor", name: str, node: Any = None, rest: Any = None, depth: Any = None
) -> None:
    if name == "undo":
        editor.undo()
    elif name == "prune":
        editor.prune(int(node))
    elif name == "grow":
        editor.grow(int(node), max_leaves=rest and int(rest), max_depth=depth and int(depth))
    else:
        columns = {each.name: each for each in editor.model.schema.columns}
        # A column's own name may hold an equals sign.
        named = [each for each in columns if rest == each or rest.startswith(f"{each}=")]
        column = max(named, key=len, default=rest.partition("=")[0])
        at = rest[len(column) + 1 :]
        if named and columns[column].numeric and GROUPED.search(at):
            raise GaintreeError(
                "Commas separate thresholds, so write 30,000 as 30000. "
                "For two thresholds, such as 100 and 200, put a space after the comma."
            )
        if rest == column:
            editor.split(int(node), column)
        else:
            groups = list(_groups(at))
            editor.split(int(node), column, groups if len(groups) > 1 else groups[0])


def _groups(text: str) -> Iterator[list[str | None]]:
    """The groups of values in `A,B|C`. A value may be quoted as in CSV; an empty one is a blank."""
    group: list[str | None] = []
    for match in VALUE.finditer(text):
        quoted, bare, end = match.groups()
        group.append(bare or None if quoted is None else quoted.replace('""', '"'))
        if end != ",":
            yield group
            group = []
        if not end:
            return
