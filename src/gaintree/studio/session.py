"""One user's work in the studio. Both hosts hand it requests as JSON, and show what it answers."""

import threading
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace

import msgspec

from gaintree import limits
from gaintree.errors import GaintreeError, GaintreeWarning
from gaintree.options.doors import for_page
from gaintree.studio import requests
from gaintree.studio.answers import Answer, Problem, State, WorkProgress
from gaintree.studio.saving import Saver
from gaintree.studio.setup import TableSetup
from gaintree.studio.uploads import Purpose, Upload
from gaintree.studio.workbench import Workbench
from gaintree.support.progress import current_progress, stop_running_work

UPLOAD_HELP = (
    "CSV, TSV, Parquet, JSON, ARFF, SQLite, DuckDB or a workbook, of up to "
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
        self.uploads: dict[Purpose, Upload] = {}  # the last of each; the host deletes the rest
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

    def start(
        self, setup: TableSetup, from_one_leaf: bool = False, model: str | None = None
    ) -> None:
        """Opens a workbench: on the model in that file, or else on one leaf or the default tree."""
        self.workbench = setup.workbench(from_one_leaf, model)
        self.setup = replace(setup)  # a copy, which does not hold the table that it read

    def receive(self, upload: Upload, purpose: Purpose, revision: int) -> bytes:
        """The answer, as JSON, to a file that the host has received."""

        def use_it() -> Answer:
            answer = self._use(upload, purpose)
            self.uploads[purpose] = upload
            return answer

        return self._in_turn(revision, use_it)

    def keep_unsaved(self) -> str:
        """Writes any unsaved tree to a new file, and returns a sentence that says where.

        It does not wait for a step that is under way, so it can be called as the host stops.
        """
        workbench = self.workbench
        if workbench is None or not workbench.unsaved:
            return ""
        path = self.saver.rescue(workbench.model(), workbench.name)
        workbench.mark_saved()
        return f"The tree had not been saved, so it was written to {path}"

    def _in_turn(self, revision: int | None, work: Callable[[], Answer]) -> bytes:
        """The JSON of what `work` answers, once no other request is under way, or of its error."""
        with self._turn, warnings.catch_warnings(record=True) as self._warnings:
            warnings.simplefilter("always", GaintreeWarning)
            if revision not in (None, self.revision):
                return encoded(STALE)
            try:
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
        match purpose:
            case "open":
                return self._open_table(upload)
            case "rows":
                return self._answer_rows(upload)
        self.setup = self._setup.with_options(**{purpose: upload.path})
        return self._changed("")

    def _open_table(self, upload: Upload) -> State:
        assert self.setup
        setup = self.setup.of_upload(upload.path, upload.name)
        message = self.keep_unsaved()
        self.setup, self.workbench = setup, None
        return self._changed(message)

    def _answer_rows(self, upload: Upload) -> Answer:
        raise GaintreeError(f"A tree is open. To open {upload.name!r}, first press Table.")

    def _answer(self, request: requests.Request) -> Answer:
        match request:
            case requests.GetState():
                return self._state("")
            case requests.GetNode(node=node):
                return self._workbench.panels(node).node_panel()
            case requests.GetColumn(node=node, column=column):
                return self._workbench.panels(node).column_panel(column)
            case requests.GetPreview(node=node, column=column, branching=branching):
                return self._workbench.panels(node).preview(column, branching)
            case requests.GetLesson(node=node):
                return self._workbench.lesson(node)
            case requests.Download(what=what, refit=refit, dialect=dialect):
                return self._workbench.download(what, refit, dialect)
            case requests.Save(refit=refit):
                path = self.saver.save(self._workbench.model(refit), self._workbench.name)
                self._workbench.mark_saved()
                saved = "the model, refitted," if refit else "the model"
                return self._state(f"Saved {saved} as {path}")
            case requests.SetColumn(column=column, role=role, read_as=read_as):
                self.setup = self._setup.with_column(column, role, read_as)
                return self._changed("")
            case requests.SetOption(option=option, value=value):
                self.setup = self._setup.with_options(**{option: value or None})
                return self._changed("")
            case requests.ApplyCure(cure=cure):
                self.setup = self._setup.with_cure(cure)
                return self._changed("")
            case requests.Start(algorithm=algorithm, from_one_leaf=from_one_leaf):
                self.start(self._setup.with_options(algorithm=algorithm), from_one_leaf)
                return self._changed("")
            case requests.BackToSetup():
                if self.setup is None:
                    raise GaintreeError("In a notebook, open another editor for another table.")
                message, self.workbench = self.keep_unsaved(), None
                return self._changed(message)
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
        )

    def _progress(self) -> WorkProgress:
        if not self._turn.locked():
            return WorkProgress("", None)
        return WorkProgress(*(current_progress() or ("Working", None)))


def encoded(answer: Answer) -> bytes:
    return msgspec.json.encode(answer)
