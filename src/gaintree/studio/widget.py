"""Shows a session in a notebook, through anywidget."""

from pathlib import Path
from typing import Any

from gaintree.editing.editor import Editor, history_of
from gaintree.errors import GaintreeError
from gaintree.render.browser.linking import linked
from gaintree.studio.saving import Saver, plain_stem
from gaintree.studio.session import Session
from gaintree.studio.workbench import Workbench

try:
    from anywidget import AnyWidget
except ImportError:
    raise GaintreeError("The widget needs anywidget: pip install 'gaintree[widget]'") from None


class Studio(AnyWidget):
    """The studio for an editor. A step made on either side shows on the other."""

    _esm = linked("hosts/widget.js")

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        name = plain_stem(editor.model.schema.target.name)
        self._session = Session(Saver(Path()), workbench=Workbench(editor, name))
        self._editor, self._answering = editor, False
        self.on_msg(self._answer)
        history_of(editor).listeners.append(self._announce_change)

    def __repr__(self) -> str:
        """The tree as text, which a notebook shows where it cannot run the widget."""
        return repr(self._editor)

    def _answer(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        self._answering = True
        try:
            answer = self._session.answer(message["request"])
        finally:
            self._answering = False
        self.send({"id": message["id"], "answer": answer.decode()})

    def _announce_change(self) -> None:
        if not self._answering:
            self._session.revision += 1
            self.send({"changed": True})
