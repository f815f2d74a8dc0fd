"""Learn one decision tree that a person can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaintree.editing import Editor, edit
    from gaintree.errors import GaintreeError, GaintreeWarning
    from gaintree.evaluation import Evaluation, evaluate
    from gaintree.evaluation.sizes import Size, Sizes, sizes
    from gaintree.learners.information import Gain, Gains, entropy, gains
    from gaintree.learning import learn
    from gaintree.model import Model, load
    from gaintree.render.text.segments import Segment, Segments

# Names are imported on first use, so that the command starts at once.
_MODULES = {
    "Editor": "editing",
    "Evaluation": "evaluation",
    "Gain": "learners.information",
    "Gains": "learners.information",
    "GaintreeError": "errors",
    "GaintreeWarning": "errors",
    "Model": "model",
    "Segment": "render.text.segments",
    "Segments": "render.text.segments",
    "Size": "evaluation.sizes",
    "Sizes": "evaluation.sizes",
    "edit": "editing",
    "entropy": "learners.information",
    "evaluate": "evaluation",
    "gains": "learners.information",
    "learn": "learning",
    "load": "model",
    "sizes": "evaluation.sizes",
}
__all__ = [
    "Editor",
    "Evaluation",
    "Gain",
    "Gains",
    "GaintreeError",
    "GaintreeWarning",
    "Model",
    "Segment",
    "Segments",
    "Size",
    "Sizes",
    "edit",
    "entropy",
    "evaluate",
    "gains",
    "learn",
    "load",
    "sizes",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gaintree' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"gaintree.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
