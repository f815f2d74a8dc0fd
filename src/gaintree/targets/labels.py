"""What a label says, whatever the kind of target."""

from gaintree.tree.schema import Value


def says_yes(label: Value) -> bool:
    """Whether a label says that something is so: 1, True or yes, in any letter case."""
    return label == 1 or str(label).lower() in ("1", "true", "yes", "y")


def says_no(label: Value) -> bool:
    return label == 0 or str(label).lower() in ("0", "false", "no", "n")
