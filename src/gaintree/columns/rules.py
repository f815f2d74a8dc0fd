"""Rules for what a column is, each from a few facts, so that every source decides alike.

Numbers of rows are always as `counts` has them: a row that stands for three counts three times.
"""

import math
import re

from gaintree.limits import MAX_CATEGORIES

# Whole numbers with so few values are categories, under `AlgorithmNeeds.few_codes_up_to`.
FEW_CODES = 4
FEW_DAYS = 50
MANY_LABELS = 20
SOME_LABELS = 5
IDENTIFIER_ROWS = 5
NUMBERING_ROWS = 20

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+|#")
ROW_WORDS = "row|record|serial|sequence|seq|case|sample|instance|entry|line|sr|sl|s"
THING_WORDS = "customer|client|user|member|passenger|patient|employee|student|account|order"
IDENTIFIER_NAME = re.compile(
    rf"""(.*\ )?(id|uid|uuid|guid)|id\ .*|({ROW_WORDS}|{THING_WORDS})id
    |(({ROW_WORDS})\ ?)?(index|idx)|index\ level\ \d+
    |row(\ ?names?)?|no|nr|\#|key|pk|identifier|serial
    |({ROW_WORDS}|{THING_WORDS})\ ?(number|num|no|nr|key|\#)
    |unnamed\ \d+(\ \d+)?|.*(编号|編號|序号|序號|学号|番号)|""",
    re.VERBOSE,
)
# `loan_no` numbers the loans, but `education_num` is an amount. Only many rows show which.
NUMBERING_NAME = re.compile(r".*\ (number|num|no|nr|key|ref|\#)|.*(counter|seq|sequence)")
# What books and statistics packages call a first column that counts the rows.
COUNTER_NAME = re.compile(
    rf"""({ROW_WORDS}|{THING_WORDS}|example|ex|obs|observation|item|person|subject|tuple|object
    |[ceoprst]id)(\ (number|num|no|nr|\#))?""",
    re.VERBOSE,
)
# A bare `id` that repeats numbers the subjects of a study, whose order often says something.
CODE_NAME = re.compile(
    rf"((.* )?([a-z]*code|zip|postal|plz|fips|({THING_WORDS})id)|.* id)( \d)?|id .*[a-z]"
)
# With one of these, a name is that of an amount: `lines_of_code`, `n_zip`, `code_length`.
AMOUNT_WORD = re.compile(
    r"""of|per|by|in|to|n|num|number|nb|count|total|sum|mean|avg|average|median|min|max|pct|percent
    |share|rate|ratio|freq|frequency|lines|loc|size|length|len|age|time|score""",
    re.VERBOSE,
)


def least_rows(min_leaf: float | None, n_rows: float) -> float:
    """The option `min_leaf` as a number of rows. Below 1, it is given as a share of them."""
    if min_leaf is not None and 0 < min_leaf < 1:
        return math.ceil(round(min_leaf * n_rows, 6))
    return min_leaf or 0


def holds_amounts(whole: bool, distinct: int, rows: float) -> bool:
    """Whether a target of numbers holds amounts, and not the codes of classes."""
    return not whole or distinct > MANY_LABELS or (distinct > SOME_LABELS and distinct > rows / 2)


def name_words(name: str) -> str:
    """A name's words in lower case, with spaces: `StoreID` and `store_id` give `store id`."""
    return " ".join(WORD.findall(name)).lower()


def is_code_name(name: str) -> bool:
    """Whether a name says that its column's whole numbers stand for things, and are no amounts."""
    words = name_words(name)
    return bool(CODE_NAME.fullmatch(words)) and not any(map(AMOUNT_WORD.fullmatch, words.split()))


def is_identifier_name(name: str, first: bool = False, rows: float = 0) -> bool:
    """Whether a name is like an identifier's.

    More names qualify in the table's `first` column, and in a table of many `rows`.
    """
    words = name_words(name)
    if first and COUNTER_NAME.fullmatch(words):
        return True
    if rows >= NUMBERING_ROWS and NUMBERING_NAME.fullmatch(words):
        return True
    return bool(IDENTIFIER_NAME.fullmatch(words)) and bool(words or not name.strip())


def counts_days(name: str, rows: float, last: float) -> bool:
    """Whether a first column called `day` or `trial` only numbers the rows of a short table.

    In a long table, the day is more likely to be a cause.
    """
    return name.strip().lower() in ("day", "trial") and rows <= FEW_DAYS and last <= 2 * rows


def is_text_identifier(distinct: int, filled: float, rows: float) -> bool:
    """Whether a column of text has a different value in nearly every row.

    A column that is mostly blank is kept, since its blanks may say something.
    """
    return filled >= max(IDENTIFIER_ROWS, rows / 2) and distinct * 100 >= filled * 95


def is_code_identifier(distinct: int, filled: float, rows: float) -> bool:
    """Whether a column of codes repeats too seldom to be categories."""
    return distinct > MAX_CATEGORIES or is_text_identifier(distinct, filled, rows)


def is_number_identifier(distinct: int, filled: float) -> bool:
    """Whether a column of whole numbers, which has an identifier's name, never repeats a value."""
    return filled >= IDENTIFIER_ROWS and distinct == filled
