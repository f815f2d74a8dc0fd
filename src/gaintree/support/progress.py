"""A progress bar on standard error, shown only on a terminal and only for slow work."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from gaintree.errors import GaintreeError

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

DELAY_SECONDS = 1.0
STOPPED = "The work was stopped, and nothing has changed."
_terminal = threading.Lock()  # held by the outermost Progress, so that those within stay silent
_entered: list["Progress"] = []
_stoppers: list[Callable[[], None]] = []  # of the work that reports no progress, such as a query
_stopping = threading.Lock()  # so that no work is interrupted once it has ended


def current_progress() -> tuple[str, float | None] | None:
    """The slow work that began last.

    Returns:
        Its label and the share that is done, if that is known; or None if there is no such work.
    """
    for each in _entered[-1:]:  # a copy, as another thread may be leaving it
        return each._label, None if each._fraction is None else float(each._fraction)
    return None


def stop_running_work() -> None:
    """Makes the slow work of other threads raise an error when it next reports its progress."""
    for each in list(_entered):
        each._stopped = True
    with _stopping:
        for stop in _stoppers:
            stop()


@contextmanager
def stopped_by(interrupt: Callable[[], None]) -> Iterator[None]:
    """Lets `stop_running_work` end the work within, which fails once `interrupt` is called."""
    asked = threading.Event()

    def stop() -> None:
        asked.set()
        interrupt()

    _stoppers.append(stop)
    try:
        yield
    except Exception:
        if asked.is_set():
            raise GaintreeError(STOPPED) from None
        raise
    finally:
        with _stopping:
            _stoppers.remove(stop)


class Progress:
    """The progress of one piece of slow work, to be used as a context manager."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._fraction: float | None = None
        self._stopped = False
        self._bar: Bar | None = None
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Self:
        _entered.append(self)
        if sys.stderr is not None and sys.stderr.isatty() and _terminal.acquire(blocking=False):
            self._timer = threading.Timer(DELAY_SECONDS, self._show)
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        _entered.remove(self)
        if self._timer:
            self._timer.cancel()
            self._timer.join()
            _terminal.release()
        if self._bar:
            self._bar.stop()

    def update(self, fraction: float | None, label: str | None = None) -> None:
        """Shows the share of the work that is done, or None if that is not known."""
        if self._stopped:
            raise GaintreeError(STOPPED)
        self._fraction, self._label = fraction, label or self._label
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0],
                description=self._label,
                total=None if fraction is None else 1,
                completed=fraction,
            )

    def _show(self) -> None:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task(self._label, total=None)
        bar.start()
        self._bar = bar
        if not self._stopped:
            self.update(self._fraction)
