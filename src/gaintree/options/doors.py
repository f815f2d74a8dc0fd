"""A message in the words of each door: the library, the command, or a page.

A message is written once, for the library, with an option's name in backticks. One about a file may
instead give a flag, and then its Python in brackets. What stands in quotes is a user's own text.
"""

import re

from gaintree.options import OPTIONS

# What a page calls the arguments that are not options of `learn`. Each is also a flag.
OTHER_FLAGS = {
    "alpha": "the significance level",
    "dialect": "the SQL dialect",
    "folds": "the number of folds",
    "model": "the saved model",
    "only": "the one answer",
    "test": "the test",
    "time": "the time order",
}
FLAGS = {name: spec.called for name, spec in OPTIONS.items()} | OTHER_FLAGS
# And what it calls the functions, and the editor's arguments, that a message may name.
NAMES = FLAGS | {
    "at": "the grouping or cut",
    "blanks_to": "the branch for blanks",
    "evaluate": "an evaluation",
    "grow": "grow the whole branch",
    "refit": "refit",
    "sizes": "a comparison of sizes",
}
# "Name it in `numeric`" is "mark it as numbers".
MARKS = {
    "blanks": "a blank",
    "categorical": "categories",
    "counts": "counts",
    "duration": "the duration",
    "exposure": "the exposure",
    "groups": "the group",
    "ignore": "ignored",
    "numeric": "numbers",
    "split_first": "a first split",
}

QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
PYTHON_ASIDE = rf" \((?=[a-z_]+=)(?:{QUOTED}|[^()'\"])*?(?: in Python|=)\)"
MARKING = r"\b(?:(?P<verb>[Nn]ame) (?P<what>[a-z ]+?)|or) in "
ARTICLE = r"\b(?:[Tt]he|own|no|fewer|another) "
PARTS = re.compile(
    rf"{QUOTED}|(?P<aside>{PYTHON_ASIDE})|(?P<before>(?P<marking>{MARKING})|{ARTICLE})?"
    r"(?:`(?P<name>\w+)`|(?<![\w-])--(?P<flag>[a-z][a-z-]*))"
)


def for_command(message: str) -> str:
    """The message with each option named by its flag: `max_depth` becomes --max-depth."""

    def reworded(part: re.Match[str]) -> str:
        if part["name"] not in FLAGS:
            return part[0]
        return f"{part['before'] or ''}--{part['name'].replace('_', '-')}"

    return PARTS.sub(reworded, message)


def for_page(message: str) -> str:
    """The message with each option named in plain words: `max_depth` becomes "the depth limit"."""
    return PARTS.sub(_in_plain_words, str(message))


def _in_plain_words(part: re.Match[str]) -> str:
    name, flag, before = part["name"], part["flag"], part["before"] or ""
    if part["aside"]:
        return ""
    if part["marking"] and (mark := MARKS.get(name or flag)):
        verb = {"Name": "Mark", "name": "mark"}.get(part["verb"])
        return f"{verb} {part['what']} as {mark}" if verb else f"or as {mark}"
    # A flag is often followed by its value, which could not follow a phrase.
    called = f"the setting “{flag.replace('-', ' ')}”" if flag else NAMES.get(name)
    if called is None:
        return part[0]
    if before:
        return before + (called if part["marking"] else re.sub("^(the|an?) ", "", called))
    opens_sentence = part.start() == 0 or part.string.endswith(". ", 0, part.start())
    return called[0].upper() + called[1:] if opens_sentence else called
