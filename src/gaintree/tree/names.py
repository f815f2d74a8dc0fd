"""What may be the name that a user gives to a segment."""

import unicodedata

LONGEST_NAME = 80
NOT_IN_A_LINE = ("Cc", "Cs", "Zl", "Zp")  # controls, halves of characters, and breaks


def is_name(text: object) -> bool:
    """Whether this is one short line of text."""
    return (
        isinstance(text, str)
        and 0 < len(text) <= LONGEST_NAME
        and not any(unicodedata.category(character) in NOT_IN_A_LINE for character in text)
    )
