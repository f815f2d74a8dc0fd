"""All that text, pictures and pages say of a tree's nodes."""

from gaintree.render.wording.base import Wording
from gaintree.render.wording.classes import ClassWording
from gaintree.tree.tree import Tree

__all__ = ["Wording", "wording_of"]


def wording_of(tree: Tree) -> Wording:
    return ClassWording(tree) if tree.target.has_classes else Wording(tree)
