"""What `cells.js` needs to read a column's typed text as `predict` does."""

import math
from collections.abc import Sequence
from typing import Any

from gaintree.cells.matcher import Matcher
from gaintree.cells.sizes import UsualSize
from gaintree.cells.spellings import folded
from gaintree.tree.schema import Column


def cell_rules(column: Column, labels: Sequence[str]) -> dict[str, Any]:
    """`labels` are the categories as the page shows them. What would be null is left out."""
    rules: dict[str, Any] = {"kind": column.kind.value, "mark": column.notation.decimal}
    if column.numeric:
        size = UsualSize.of(column)
        bounds = {"least": size.least, "most": size.most, "mostBare": size.most_bare}
        rules |= {name: bound for name, bound in bounds.items() if math.isfinite(bound)}
        rules |= {
            "whole": size.whole,
            "takesPercent": size.takes_percent,
            "dayFirst": column.notation.day_first,
            "blanks": sorted(map(folded, column.spellings)),
        }
    else:
        matcher = Matcher.of(column)
        folding = matcher.folding()
        rules |= {
            "texts": list(folding.codes.items()),
            "keepsCase": sorted(folding.keeps_case),
            "keepsSpaces": sorted(folding.keeps_spaces),
            "emptyIsBlank": folding.empty_is_blank,
            # As text, since JSON's numbers are rounded past 2^53.
            "numbers": [(str(number + 0), code) for number, code in matcher.numbers.items()],
            # A category that cannot be typed, such as one with a line break, goes by its label.
            "labels": [(text, at) for at, text in enumerate(labels) if matcher.code(text) != at],
        }
    return {name: rule for name, rule in rules.items() if rule is not None}
