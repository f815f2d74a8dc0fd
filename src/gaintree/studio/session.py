"""One user's work in the studio. Both hosts hand it requests as JSON, and show what it answers."""

import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from gaintree import limits
from gaintree.editing.editor import history_of
from gaintree.editing.imported.files import holds_tree
from gaintree.errors import GaintreeError, GaintreeWarning, NoticeKind, of_kind
from gaintree.options.doors import for_page
from gaintree.studio import requests
from gaintree.studio.answers import Answer, Problem, State, WorkProgress
from gaintree.studio.resuming import ClosedTree, GivenTree, renamed_target, resumed, resuming_view
from gaintree.studio.sample import sample_table
from gaintree.studio.saving import Saver
from gaintree.studio.setup import TableSetup
from gaintree.studio.uploads import Purpose, Upload
from gaintree.studio.workbench import Workbench
from gaintree.support.progress import current_progress, stop_running_work

UPLOAD_HELP = (
    "CSV, a workbook, Parquet, JSON, ARFF, SPSS, Stata, SAS, SQLite or DuckDB, of up to "
    f"{limits.MAX_UPLOAD_BYTES / 2**30:g} GiB. It stays on this computer."
)
STALE = Problem(
    "The work has changed since this page showed it, perhaps in another tab, so nothing was done. "
    "The page now shows it as it stands.",
    stale=True,
)


class Session:
    """A table's set-up, and then a workbench with its tree. It does one request at a time.

    `revision` counts the changes. A request that names an older one is refused.
    """

    def __init__(
        self, saver: Saver, setup: TableSetup | None = None, workbench: Workbench | None = None
    ) -> None:
        """A session with no `setup` has only its workbench, and takes no file."""
        self.saver, self.setup, self.workbench = saver, setup, workbench
        self.revision = 0
        self._uploads: Mapping[Purpose, Upload] = {}  # the last of each
        self._waiting: GivenTree | None = None  # a tree that has no table yet that suits it
        self._closed: ClosedTree | None = None
        self._n_opened = 0  # workbenches
        self._welcome = ""  # what is said until the first change
        self._turn = threading.Lock()

    def answer(self, text: bytes | str) -> bytes:
        """The answer to a request, both as JSON."""
        try:
            request = msgspec.json.decode(text, type=requests.Request)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return encoded(Problem(f"The studio cannot read that request: {error}."))
        if isinstance(request, requests.StopWork):
            stop_running_work()
        if isinstance(request, requests.GetProgress | requests.StopWork):
            return encoded(self._progress())
        revision = request.revision if isinstance(request, requests.Revised) else None
        return self._in_turn(revision, lambda: self._answer(request))

    def start(self, setup: TableSetup, from_one_leaf: bool = False) -> str:
        """Opens a workbench on one leaf or the default tree, and returns any news of the last."""
        return self._install(setup.workbench(from_one_leaf), setup)

    def start_from(self, setup: TableSetup, model: str) -> None:
        """Opens a workbench on the tree in a file. The set-up's options override the tree's own."""
        self._welcome = self._resume(GivenTree.read(Path(model), model), setup, setup.options)

    def receive(self, upload: Upload, purpose: Purpose, revision: int) -> bytes:
        """The answer, as JSON, to a file that the host has received."""
        return self._in_turn(revision, lambda: self._use(upload, purpose))

    def uploads_in_use(self) -> set[Upload]:
        """The files that may be read again. The host deletes any others."""
        closed = self._closed
        return {*self._uploads.values(), *(closed.uploads.values() if closed else ())}

    def keep_unsaved(self) -> str:
        """Writes any unsaved tree to a new file, and returns a sentence that says where.

        It does not wait for a step that is under way, so it can be called as the host stops.
        """
        workbench = self._last_workbench
        if workbench is None or not workbench.unsaved:
            return ""
        path = self.saver.rescue(workbench.model(), workbench.name)
        workbench.mark_saved()
        return f"The last tree had not been saved, so it was written to {path}"

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Puts the work back as it was if a request fails, even as late as in its answer."""
        before = dict(vars(self))
        history = history_of(self.workbench.editor) if self.workbench else None
        steps = ([*history.done], [*history.undone]) if history else ([], [])
        try:
            yield
        except Exception:
            vars(self).update(before)
            if history:
                history.done[:], history.undone[:] = steps
            raise

    def _in_turn(self, revision: int | None, work: Callable[[], Answer]) -> bytes:
        """The JSON of what `work` answers, once no other request is under way, or of its error."""
        with self._turn, warnings.catch_warnings(record=True) as self._warnings:
            warnings.simplefilter("always", GaintreeWarning)
            if revision not in (None, self.revision):
                return encoded(STALE)
            try:
                with self._all_or_nothing():
                    return encoded(work())
            except GaintreeError as error:
                message = for_page(str(error))
            except MemoryError:
                message = "There is not enough memory for that. Try a sample of the table."
            except Exception as error:  # the user's tree must outlive a fault of ours
                traceback.print_exc()
                message = f"gaintree failed, through no fault of yours: {error!r}"
            return encoded(Problem(message, stale=revision not in (None, self.revision)))

    def _use(self, upload: Upload, purpose: Purpose) -> Answer:
        if purpose in ("open", "rows") and holds_tree(upload.path):
            return self._open_tree(GivenTree.read(upload.path, upload.name))
        if purpose == "open":
            self._close()  # first, since a closed tree keeps the files that it was opened on
        self._uploads = {**self._uploads, purpose: upload}
        match purpose:
            case "open":
                return self._open_table(upload)
            case "rows":
                return self._answer_rows(upload)
        self.setup = self._setup.with_file(purpose, upload)
        return self._changed("")

    def _open_table(self, upload: Upload) -> State:
        assert self.setup
        had_table = self.setup.path is not None
        setup = self.setup = self.setup.of_upload(upload.path, upload.name)
        state = self._open_tree(self._waiting) if self._waiting else self._changed("")
        if had_table and state.setup and state.setup.problem and not state.setup.problem.cures:
            frame = setup.reading.frame
            if not (upload.path.stat().st_size if frame is None else frame.n_rows):
                raise GaintreeError(f"{upload.name!r} has no rows, so it was not opened.")
        return state

    def _open_tree(self, given: GivenTree, **changes: Any) -> State:
        """Opens a tree on the table. Without one that suits it, the tree waits for one."""
        assert self.setup
        problem = ""
        if self.setup.path:
            try:
                message = self._resume(given, self.setup, changes)
            except GaintreeError as error:
                problem = f"{given.called} was not opened. {for_page(str(error))}"
            else:
                return self._changed(message)
        if self.workbench:
            raise GaintreeError(problem)
        self._waiting = replace(given, problem=problem)
        return self._changed("")

    def _resume(self, given: GivenTree, setup: TableSetup, changes: Mapping[str, Any]) -> str:
        workbench, setup, message = resumed(given, setup, changes)
        return f"{message} {self._install(workbench, setup)}".strip()

    def _install(self, workbench: Workbench, setup: TableSetup) -> str:
        """Puts a workbench in the place of the last, and says where any work on that one went."""
        notices = history_of(workbench.editor).current.tables.task.notices
        for notice in of_kind(NoticeKind.TESTED_ON_TRAINING_ROWS, notices):
            raise GaintreeError(notice)
        last = self._last_workbench
        message = self.keep_unsaved() if last and last.has_steps else ""
        self.workbench, self._waiting, self._closed = workbench, None, None
        self.setup = replace(setup)  # a copy, which does not hold the table that it read
        self._n_opened += 1
        return message

    def _close(self) -> None:
        """Leaves any open tree for the Table screen, and keeps it to come back to."""
        if self.workbench and self.setup:
            self._closed = ClosedTree(self.workbench, replace(self.setup), self._uploads)
            self.workbench = None

    @property
    def _last_workbench(self) -> Workbench | None:
        return self._closed.workbench if self._closed else self.workbench

    def _answer_rows(self, upload: Upload) -> Answer:
        return self._changed(self._workbench.take_new_rows(upload))

    def _answer(self, request: requests.Request) -> Answer:
        match request:
            case requests.GetState():
                return self._state("" if self.revision else self._welcome)
            case requests.GetNode(node=node):
                return self._workbench.panels(node).node_panel()
            case requests.GetColumn(node=node, column=column):
                return self._workbench.panels(node).column_panel(column)
            case requests.GetPreview(node=node, column=column, branching=branching):
                return self._workbench.panels(node).preview(column, branching)
            case requests.GetWorksheet(node=node):
                return self._workbench.about(node)
            case requests.GetLesson(node=node):
                return self._workbench.lesson(node)
            case requests.GetSample():
                return sample_table()
            case requests.Download(what=what, refit=refit, dialect=dialect):
                return self._workbench.download(what, refit, dialect)
            case requests.PageRequest():
                return self._workbench.page(request)
            case requests.Save(refit=refit):
                path = self.saver.save(self._workbench.model(refit), self._workbench.name)
                self._workbench.mark_saved()
                saved = "the model, refitted," if refit else "the model"
                return self._state(f"Saved {saved} as {path}")
            case requests.SetColumn(column=column, role=role, read_as=read_as):
                self.setup = self._setup.with_column(column, role, read_as)
                return self._changed("")
            case requests.SetOption(option=option, key=key, values=values):
                self.setup = self._setup.with_field(option, key, values)
                return self._changed("")
            case requests.ResetOption(option=option):
                self.setup = self._setup.without(option)
                return self._changed("")
            case requests.ApplyCure(cure=cure):
                self.setup = self._setup.with_cure(cure)
                return self._changed("")
            case requests.Start(algorithm=algorithm, from_one_leaf=from_one_leaf):
                setup = self._setup.with_options(algorithm=algorithm) if algorithm else self._setup
                return self._changed(self.start(setup, from_one_leaf))
            case requests.BackToSetup():
                if self.setup is None:
                    raise GaintreeError("In a notebook, open another editor for another table.")
                self._close()
                return self._changed("")
            case requests.BackToTree():
                self.workbench, self.setup, self._uploads = self._closed_tree
                self._closed = self._waiting = None
                return self._changed("")
            case requests.CarryTree():
                closed = self._closed_tree
                given = GivenTree(closed.workbench.model(), None)
                message = self._resume(given, self._setup, closed.changes_in(self._setup))
                self._workbench.mark_unsaved()
                return self._changed(message)
            case requests.OpenSaved(name=name):
                return self._open_tree(GivenTree.read(self.saver.found_as(name), name))
            case requests.OpenTree() if self._waiting:
                return self._open_tree(self._waiting, **renamed_target(self._waiting, self._setup))
            case requests.OpenTree() | requests.ForgetTree():
                self._waiting = None
                return self._changed("")
        return self._changed(self._workbench.change(request))

    @property
    def _workbench(self) -> Workbench:
        if self.workbench is None:
            raise GaintreeError("There is no tree yet. Open a table, and start one.")
        return self.workbench

    @property
    def _setup(self) -> TableSetup:
        if self.workbench or self.setup is None or self.setup.path is None:
            raise GaintreeError("No table is being set up. Open one, or go back to its columns.")
        return self.setup

    @property
    def _closed_tree(self) -> ClosedTree:
        if self._closed is None:
            raise GaintreeError("No tree was left for this screen, so there is none to go back to.")
        return self._closed

    def _changed(self, message: str) -> State:
        self.revision += 1
        return self._state(message)

    def _state(self, message: str) -> State:
        workbench, setup = self.workbench, self.setup
        view = workbench.view() if workbench else None
        warned = [
            for_page(str(each.message))
            for each in self._warnings
            if each.category is GaintreeWarning
        ]
        new_warnings = [text for text in warned if view and text not in view.notices]
        return State(
            self.revision,
            " ".join([message, *dict.fromkeys(new_warnings)]).strip(),
            setup.shown if setup and setup.path and not workbench else None,
            view,
            limits.MAX_UPLOAD_BYTES if setup else 0,
            UPLOAD_HELP if setup else "",
            self._n_opened,
            resuming_view(setup, self._waiting, self._closed, self.saver.found())
            if setup and not workbench
            else None,
        )

    def _progress(self) -> WorkProgress:
        if not self._turn.locked():
            return WorkProgress("", None)
        return WorkProgress(*(current_progress() or ("Working", None)))


def encoded(answer: Answer) -> bytes:
    return msgspec.json.encode(answer)
