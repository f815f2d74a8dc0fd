"""What a session answers. In JSON, `type` names the class in snake case.

Every word and figure is made here, in Python. The page shows each string as text, and draws each
`share`, `bar` and `position` as a length from 0 to 1. An empty string is not shown.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

from gaintree.render.view.records import CurvesView, SizeView, TreeView, WorksheetView
from gaintree.render.wording.scores import TitledTable
from gaintree.studio.form_records import Control, FirstRows, OptionsForm
from gaintree.studio.requests import Branching, ColumnRole, ReadAs, snake_case


class Tagged(Struct, frozen=True, tag_field="type", tag=snake_case):
    pass


class ClassKey(Struct, frozen=True):
    label: str
    colour: str


class Group(Struct, frozen=True):
    """Some of a node's rows: a branch, or a bar of a histogram."""

    label: str  # "<= 30", "rent, other or blank"
    rows: str  # "1,204 rows"
    share: float  # of the node's rows
    figure: str  # "12.5%", or a mean
    bar: float | None  # the figure on the panel's Scale, which it may be beyond; None with no rows
    held_out: str  # "11.8% of 301 rows"
    held_out_bar: float | None
    mix: list[float]  # the share of each of `Scale.classes`


class Scale(Struct, frozen=True):
    """What the figures of a panel are, and what a `bar` of 0 and of 1 stand for."""

    name: str  # "rate of status = bad", "mean price"
    low: str
    high: str
    node_bar: float  # the whole node's figure, for a line to compare with
    origin: float  # where bars start: at 0 if that is on the scale, or else at `node_bar`
    classes: list[ClassKey]  # only if there are more than two; then draw each Group's `mix`


class Candidate(Struct, frozen=True):
    """A column's best split of a node."""

    column: str
    label: str  # what people see of the column
    summary: str  # a sentence on how far it parts the rows, or on why there is no split
    branches: list[Group]  # none if the algorithm finds no split; the column can still be opened
    strength: float  # its score or its evidence, as a share of the best column's
    scores: str  # "gain 0.052, gain ratio 0.061"
    in_use: bool  # whether the node is split on this column now
    warning: str  # what applying it would discard


class NodePanel(Tagged, frozen=True):
    node: int
    name: str  # that the user gave it
    title: str  # who is in it
    whole: Group
    scale: Scale
    candidates: list[Candidate]  # best first
    is_leaf: bool
    prune_warning: str  # what pruning would discard
    grow_warning: str  # what growing would learn again


class Stop(Struct, frozen=True):
    """A place on a histogram's axis."""

    value: float
    text: str  # as it may be typed
    position: float


class Preview(Tagged, frozen=True):
    """A split that has not been applied."""

    branching: Branching  # as it was understood: sorted, typed cuts read, and blanks placed
    cuts: list[Stop]
    branches: list[Group]
    stopped: list[Group]  # the rows that take no branch, if there are any
    summary: str
    effect: str  # on the first score
    warning: str  # what applying it would discard, or leave with no rows


class Bar(Struct, frozen=True):
    code: int  # of a category or a pool of rare ones, for `Branching.groups`
    height: float  # its rows, as a share of the tallest bar's
    group: Group


class ColumnPanel(Tagged, frozen=True):
    """One column at a node. Bars are drawn equally wide, and fill the axis from 0 to 1."""

    node: int
    column: str
    label: str
    divided_by: Literal["cuts", "groups"]  # ordered levels are cut, like numbers
    bars: list[Bar]
    blanks: Bar | None
    unlisted: list[Group]  # the held-out rows that no bar has
    scale: Scale
    ticks: list[Stop]  # the axis's labels
    stops: list[Stop]  # the round values to which a dragged cut snaps, ascending
    preview: Preview | None  # the node's split if it is on this column, or else the column's best


class Score(Struct, frozen=True):
    name: str
    meaning: str
    training: str
    held_out: str
    change: str  # since the tree that was last shown: of the held-out score, if there is one
    trend: Literal["better", "worse", "same"]


class Sheet(Struct, frozen=True):
    """A part of a lesson: a heading, a table, and then lines of arithmetic."""

    heading: str
    table: list[list[str]]  # its first row names the columns
    best_row: int | None  # of the table, to be marked
    lines: list[str]


class AboutNode(Tagged, frozen=True):
    worksheet: WorksheetView


class Lesson(Tagged, frozen=True):
    """The textbook's arithmetic for one node."""

    title: str
    sheets: list[Sheet]
    conclusion: str  # why its split was chosen, or what a leaf answers


class WorkbenchView(Struct, frozen=True):
    """A tree that is being edited."""

    title: str
    tree: TreeView
    basis: str  # which rows are held out
    scores: list[Score]  # the first is always in sight
    size: str  # "7 leaves, depth 3"
    focus: int  # the node that the last step was about
    undo: str  # the step that each would take back or make again; empty if there is none
    redo: str
    clear_warning: str
    teaches: bool  # whether the algorithm is a textbook's, which can grow a node at a time
    departure: str  # where a student's dict leaves the algorithm; empty once the tree is changed
    next_step: str  # the label of the button for GrowNext; empty if it is not offered
    formula_help: str
    formula_columns: list[str]  # those that a formula can read, as it writes them
    can_refit: bool
    has_new_rows: bool  # whether a file has been dropped on the tree
    unsaved: bool
    dialects: list[str]
    notices: list[str]


class Problem(Tagged, frozen=True):
    """Why a request was refused, which changed nothing, or why a table cannot be learned from."""

    message: str
    cures: list[str] = []  # the labels of buttons that send ApplyCure
    stale: bool = False  # the page is out of date, and should send GetState


class SetupColumn(Struct, frozen=True):
    name: str
    label: str  # empty if it has none
    role: ColumnRole
    read_as: ReadAs
    kind: str  # "numbers", "dates", "12 categories"
    details: str  # "from 18 to 95; 3% blank"
    note: str
    order: Control | None  # of its levels, if the user has given it any


class Setup(Struct, frozen=True):
    """How a file was read."""

    file: str
    summary: str
    columns: list[SetupColumn]
    roles: dict[ColumnRole, str]  # each with its label
    kinds: dict[ReadAs, str]
    form: OptionsForm
    first_rows: FirstRows | None
    notices: list[str]
    problem: Problem | None  # Start is refused until it is cured


class SavedFile(Struct, frozen=True):
    name: str
    note: str  # when it was written, and whether it was saved or rescued


class Resuming(Struct, frozen=True):
    """The trees that the start page offers to go on with."""

    waiting: str  # on a tree that waits for its table
    problem: str  # why it did not open on this one
    closed: str  # on the tree that was left for this screen
    is_changed: bool  # whether the set-up has changed since
    files: list[SavedFile]  # in the folder, newest first


class State(Tagged, frozen=True):
    """All that the page shows. With neither a `setup` nor a `workbench`, it asks for a file."""

    revision: int
    message: str  # what the last request did
    setup: Setup | None
    workbench: WorkbenchView | None
    upload_limit: int  # in bytes; 0 in a notebook, where there is no upload and no set-up
    upload_help: str
    n_opened: int  # how many trees have been opened; a new one is drawn afresh
    resuming: Resuming | None  # None while a tree is open


class WorkProgress(Tagged, frozen=True, tag="progress"):
    label: str  # empty if nothing is being worked on
    fraction: float | None


class File(Tagged, frozen=True):
    name: str
    media_type: str
    text: str


class FilePiece(Tagged, frozen=True):
    """A part of a CSV file."""

    name: str
    text: str
    next: int | None  # the `start` to ask for; None after the last piece


class SegmentsPage(Tagged, frozen=True):
    size: SizeView  # of the whole tree, as a report has it
    note: str


class ChartsPage(Tagged, frozen=True):
    size: SizeView
    note: str  # which rows they are of
    charts: list[tuple[str, str]]  # SVG, and a caption
    curves: CurvesView | None
    tables: list[TitledTable]


class RowsPage(Tagged, frozen=True):
    summary: str
    cells: list[list[str]]  # the names of the columns, and then the first rows
    has_test_table: bool  # whether there is one whose rows can be asked for


class NewRowsPage(Tagged, frozen=True):
    title: str
    first_rows: list[list[str]]  # under the names of the columns
    finding: str  # how good the answers are, or why that is not known
    tables: list[TitledTable]
    moved: str
    segments: SegmentsPage
    notices: list[str]


PageAnswer: TypeAlias = SegmentsPage | ChartsPage | RowsPage | NewRowsPage | FilePiece
Answer: TypeAlias = (
    State
    | NodePanel
    | ColumnPanel
    | Preview
    | AboutNode
    | Lesson
    | WorkProgress
    | File
    | Problem
    | PageAnswer
)
