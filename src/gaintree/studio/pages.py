"""The pages that take the tree's place. Each is worked out only when it is asked for."""

from gaintree.editing.editor import index_of
from gaintree.editing.history import Snapshot
from gaintree.errors import GaintreeError
from gaintree.studio import requests
from gaintree.studio.answers import PageAnswer
from gaintree.studio.long_file import LongFile
from gaintree.studio.new_rows import AnsweredFile
from gaintree.studio.node_rows import RowListing
from gaintree.studio.review import charts_page, held_out_segments
from gaintree.studio.uploads import Upload


class Pages:
    """Answers the requests of those pages. `name` begins the names of the files made here."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._answered: AnsweredFile | None = None
        self._rows_file: tuple[tuple[Snapshot, int, bool], LongFile] | None = None

    @property
    def has_new_rows(self) -> bool:
        return self._answered is not None

    def take_new_rows(self, upload: Upload, snapshot: Snapshot) -> str:
        """Answers a file, and returns a sentence on it. A bad one leaves the last in place."""
        self._answered = AnsweredFile(upload, snapshot)
        return f"Answered {self._answered.page.title}."

    def answer(self, request: requests.PageRequest, snapshot: Snapshot) -> PageAnswer:
        match request:
            case requests.GetSegments():
                return held_out_segments(snapshot)
            case requests.GetCharts():
                return charts_page(snapshot)
            case requests.GetRows(node=node, of_test=of_test):
                return RowListing(snapshot, index_of(snapshot.tree, node), of_test).page()
            case requests.DownloadRows(node=node, of_test=of_test, start=start):
                return self._file_of_rows(snapshot, node, of_test).piece(start)
            case requests.DownloadAnswers(start=start):
                return self._answered_by(snapshot).file.piece(start)
        return self._answered_by(snapshot).page

    def _file_of_rows(self, snapshot: Snapshot, node: int, of_test: bool) -> LongFile:
        wanted = snapshot, node, of_test
        if self._rows_file is None or self._rows_file[0] != wanted:
            rows = RowListing(snapshot, index_of(snapshot.tree, node), of_test)
            name = f"{self._name}-node-{node}{'-test' if of_test else ''}.csv"
            self._rows_file = wanted, LongFile(name, rows.write_csv)
        return self._rows_file[1]

    def _answered_by(self, snapshot: Snapshot) -> AnsweredFile:
        """The new rows, answered again if the tree has changed."""
        if self._answered is None:
            raise GaintreeError("There are no new rows yet. Drop a file on the tree.")
        if self._answered.snapshot is not snapshot:
            self._answered = AnsweredFile(self._answered.upload, snapshot)
        return self._answered
