"""The controls from which the page draws the options of a table, and the rows that it shows."""

from typing import Literal, TypeAlias

from msgspec import Struct

Choices: TypeAlias = list[tuple[str, str]]  # each value, with its label
FieldKind: TypeAlias = Literal[
    "text",
    "choice",  # one of the `choices`
    "list",  # values are added, from the `choices` if it has any, and removed
    "order",  # the values are moved
    "sql",
    "formula",  # a name, which is the key, and a text
    "file",  # an upload, whose purpose is the option
]


class FormField(Struct, frozen=True):
    """One input of a control. A change to it is sent as SetOption, with its `key`."""

    kind: FieldKind
    values: list[str]  # none for the default; only a list or an order has several
    key: list[str] = []  # the column or the classes that it is for, if not the whole option
    label: str = ""
    choices: Choices = []  # of an order, the labels of its values
    placeholder: str = ""


class Control(Struct, frozen=True):
    """The inputs of one option."""

    option: str
    label: str
    hint: str
    fields: list[FormField]  # none if the table has nothing that it could apply to
    is_set: bool  # whether there is anything for ResetOption to undo


class FormSection(Struct, frozen=True):
    """The controls of one group of options, which are folded away together."""

    heading: str
    controls: list[Control]


class OptionsForm(Struct, frozen=True):
    """Every option that the table of columns does not set."""

    plan: list[Control]  # beside the target, and always in sight
    reading: list[Control]  # those that the file's format takes
    sections: list[FormSection]


class FirstRows(Struct, frozen=True):
    """The start of a file: its rows, or else its lines, if they cannot be divided into cells."""

    caption: str
    headings: list[str]
    rows: list[list[str]]  # each starts with its number, as the file counts it
