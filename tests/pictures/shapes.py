"""Models of shapes and wordings that are hard to draw."""

from dataclasses import replace

import numpy as np
from hand_trees import Counted, target_named, tree_of

from gaintree.model import Model
from gaintree.tree.column import Column, Kind
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method, Reason
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split

HOSTILE = (
    "R&D <b>",
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    'say "hi"',
    "kid's",
    "a,b",
    "x:y",
    "a\\b \\N \\G\\",
    "&amp; &#60; #35; #quot;",
    "**bold** _it_ `code` ~~no~~",
    "$$x^2$$",
    "fa:fa-car",
    "a|b [c](d) {e}",
    "1. first",
    "- item",
    "# heading",
    "%%{init: {}}%%",
    "direction LR",
    "style a fill:#f00;",
    "end --> x",
    "www.example.org",
    "a@example.org",
    "<!-- ]]>",
    "{{ 7 * 7 }}",
    "__proto__",
    "two  spaces",
    "=1+1",
    "密度",
)
UNPRINTABLE = ("", "a\nb", "nul\x00", "\x1b[31m", "\ud800", "\uffff", "\u202eevil", " padded ")
LONG = (
    "the number of years that the customer has been with us, as of the last survey " * 3,
    "W" * 300,
    "根蒂蜷缩敲声浊响纹理清晰脐部凹陷触感硬滑" * 4,
    "ЖШЩ широкомасштабный эксперимент",
    "Größenänderung émigré",
    "مدة الاشتراك بالأشهر",
    "ความหนาแน่นของแตงโม",
    "한국어 열 이름",
    "hoursPerWeek_native-country/region",
)


def model_of(columns, root, classes=("no", "yes"), target="target"):
    schema = Schema(
        tuple(columns),
        target_named(target, classes),
        tuple(c.name for c in columns),
    )
    for node in reversed(root.nodes()):
        if node.children:
            node.stats = np.sum([child.stats for child in node.children], axis=0)
    return Model(
        schema,
        tree_of(root, False, Method(Criterion.ENTROPY, "gain", "By hand."), schema.target),
        "id3",
    )


def leaf(code, n_classes=2, weight=1):
    return Counted(stats=np.where(np.arange(n_classes) == code % n_classes, float(weight), 0.0))


def fan(values, name="column", classes=("no", "yes"), target="target"):
    """One branch for each value. The later the value, the more rows it has."""
    split = Split(0, len(values), groups=tuple((code,) for code in range(len(values))))
    leaves = [leaf(code, len(classes), code + 1) for code in range(len(values))]
    column = Column(name, Kind.CATEGORY, tuple(values))
    return model_of([column], Counted(split, leaves), classes, target)


def wide(n_values):
    return fan([f"v{code:05}" for code in range(n_values)])


def two_lists(n_values):
    groups = tuple(range(0, n_values, 2)), tuple(range(1, n_values, 2))
    split = Split(0, 2, groups=groups, blank=0, unseen=0, saw_blank=True)
    column = Column("town", Kind.CATEGORY, tuple(f"town {code:05}" for code in range(n_values)))
    return model_of([column], Counted(split, [leaf(0), leaf(1)]))


def worded(texts):
    """A chain in which each text is a column, a category and a class."""
    node = leaf(0, len(texts))
    for code in reversed(range(len(texts))):
        node = Counted(Split(code, 2, groups=((0,), (1,))), [leaf(code, len(texts)), node])
    columns = [Column(text, Kind.CATEGORY, (text, "zzz")) for text in texts]
    return model_of(columns, node, texts, texts[0])


def chain(depth):
    """x = 0 … depth, with labels that alternate."""
    node = leaf(depth)
    for x in reversed(range(depth)):
        node = Counted(Split(0, 2, (x + 0.5,)), [leaf(x), node])
    return model_of([Column("x", Kind.NUMBER)], node)


def bushy(depth):
    """The same table for x = 0 … 2^depth - 1, halved at each level."""
    level = [leaf(x) for x in range(2**depth)]
    for size in (2**power for power in range(depth)):
        level = [
            Counted(Split(0, 2, ((at + 1) * size - 0.5,)), level[at : at + 2])
            for at in range(0, len(level), 2)
        ]
    return model_of([Column("x", Kind.NUMBER)], level[0])


def by_hand(model):
    """As if the root's split had been made in the editor."""
    reasons = model.tree.reasons.copy()
    reasons[0] = Reason.BY_HAND
    return replace(model, tree=replace(model.tree, reasons=reasons))


def stump():
    return model_of([Column("x", Kind.NUMBER)], leaf(0, 1), ("only",))
