"""What the report's script is given. It comes from counts alone, so it holds no rows."""

from collections.abc import Sequence

import numpy as np

from gaintree.predict.figures import segment_figures
from gaintree.predict.importance import importances
from gaintree.predict.segments import stability_text
from gaintree.predict.stability import index_by_chance, stability_index
from gaintree.render.pictures import cards as painting
from gaintree.render.pictures.captions import Captions
from gaintree.render.report import findings
from gaintree.render.report.cell_rules import cell_rules
from gaintree.render.report.nodes import Json, node_facts, plain
from gaintree.render.report.subtrees import Subtree
from gaintree.render.view import cards, palette
from gaintree.render.view import look as layout
from gaintree.render.view.legend import legend_of
from gaintree.render.view.lettering import FAMILY, measured
from gaintree.render.view.look import MAX_BRANCHES
from gaintree.support.arrays import Floats
from gaintree.tree.answers import decision_text
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_value
from gaintree.tree.schema import Column, Kind
from gaintree.tree.split import BLEND, STOP

CARD_CHARACTERS = "".join(map(chr, range(32, 127))) + "·±…"


def contents(captions: Captions, subtrees: Sequence[Subtree]) -> Json:
    schema, tree = captions.schema, captions.tree
    sizes = [_size(captions, each) for each in subtrees]
    stopping = {node for size in sizes for node in size.pop("stopping")}
    nodes = node_facts(captions, subtrees[-1].new, stopping)
    named = np.unique(tree.rivals.column[tree.rivals.column >= 0]).tolist()
    columns = {index: _column(schema.columns[index]) for index in tree.used_columns}
    classes = [_class(name, code) for code, name in enumerate(map(format_value, schema.classes))]
    rate_name = "" if tree.decision.positive is None else _rate_name(captions)
    costs = tree.decision.costs
    words = [
        rate_name,
        *map(format_value, schema.classes),
        *(column["name"] for column in columns.values()),
        *(line for lines in nodes["label"][1:] for line in lines),
    ]
    return {
        "nodes": nodes,
        "sizes": sizes,
        "columns": columns,
        "columnNames": {index: format_value(schema.columns[index].name) for index in named},
        "nColumns": len(schema.columns),
        "classes": classes,
        "target": captions.words.name,
        "regression": tree.regression,
        "duration": schema.target.kind is Kind.DURATION,
        "positive": tree.decision.positive,
        "rateName": cards.short_name(rate_name),
        "cutoff": tree.decision.cutoff,
        "costs": costs
        and {
            "missing": list(costs.missing.items()),
            "pairs": [(*pair, cost) for pair, cost in costs.pairs.items()],
        },
        "decisionText": decision_text(tree),
        "weighted": tree.weighted,
        "onlyWeights": tree.only_weights,
        "impurityName": tree.method.impurity,
        "countsErrors": tree.method.criterion is Criterion.ERRORS,
        "scoreName": tree.method.score,
        "constants": {"STOP": STOP, "BLEND": BLEND, "TIE": TIE},
        "look": _look(captions, {*CARD_CHARACTERS, *"".join(words)}),
    }


def _size(captions: Captions, subtree: Subtree) -> Json:
    """All that the size slider changes. Nodes go by their indices in the whole tree."""
    tree, origins, new = subtree.tree, subtree.origins, subtree.new
    nodes, figures = segment_figures(tree, new)
    trials: list[Json] = []
    for trial in subtree.trials:
        trials.append({"name": trial.name, "score": findings.score_text(trial)})
        trials[-1] |= {"skill": plain([trial.skill])[0], "rows": plain(trial.ended.total[nodes])}
        if len(captions.schema.classes) == 2 and tree.decision.positive is not None:
            trials[-1]["hits"] = plain(trial.ended.of_class(tree.decision.positive)[nodes])
    shares = importances(captions.schema, tree)
    return {
        "leaves": tree.n_leaves,
        "splits": origins[~tree.is_leaf].tolist(),
        "segments": origins[nodes].tolist(),
        "stopping": origins[nodes[~tree.is_leaf[nodes]]].tolist(),
        "figures": {name: plain(values) for name, values in figures.items()},
        "trials": trials,
        "lead": findings.lead(captions, subtree, len(nodes)),
        "findings": findings.findings(captions, subtree, int(np.sum(figures.get("moved", 0)))),
        "standingOut": findings.standing_out(subtree, nodes),
        "stability": new and _stability(subtree.trials[0].ended.total[nodes], new.rows[nodes]),
        "importances": [(format_value(name), round(x, 6)) for name, x in shares.items() if x > 0],
    }


def _rate_name(captions: Captions) -> str:
    return captions.words.value_phrase(0).removeprefix("0% ")


def _stability(old: Floats, new: Floats) -> str:
    return stability_text(stability_index(old, new), index_by_chance(old, new))


def _class(name: str, code: int) -> Json:
    colour = palette.class_colour(code)
    return {
        "name": name,
        "title": cards.title_lines(name),
        "short": cards.short_name(name),
        "colour": colour,
    }


def _column(column: Column) -> Json:
    name = format_value(column.name)
    labels = [format_value(value) for value in column.categories]
    return {
        "name": name,
        "title": cards.title_lines(name),
        "kind": column.kind,
        "labels": labels,
        "reading": cell_rules(column, labels),
    }


def _look(captions: Captions, characters: set[str]) -> Json:
    """The measures of the picture, so that the page's cards and layout are the same."""
    shaded = captions.palette.shaded
    ordered, key = sorted(characters), legend_of(captions.cards)
    shades = {*palette.HUES}
    if shaded:
        shades = {palette.ramp_colour(captions.palette.ramp, at / 400) for at in range(401)}
    shades |= {palette.class_colour(code) for code in range(min(len(captions.schema.classes), 28))}
    return {
        "shaded": shaded,
        "subject": key.subject,
        "ramp": shaded and (captions.palette.ramp, key.low, key.high),
        "listedClasses": [] if shaded else key.listed,
        "inks": {
            "ink": palette.INK,
            "muted": palette.MUTED,
            "faint": palette.FAINT,
            "paper": palette.PAPER,
            "rule": palette.RULE,
        },
        "dark": sorted(each for each in shades if palette.ink_on(each) == palette.PAPER),
        "pale": {} if shaded else {each: palette.pale(each) for each in sorted(shades)},
        "plainEdge": palette.pale(palette.RULE),
        "family": FAMILY,
        "fonts": [(font.size, font.bold) for font in (cards.TITLE, cards.STRONG, cards.LABEL)],
        "characters": ordered,
        "ems": [
            [round(font.width(c) / font.size, 4) for c in ordered]
            for font in (cards.LABEL, cards.STRONG)
        ],
        "unmeasured": [each for each in ordered if not measured(each)],
        "card": (
            painting.PADDING,
            cards.LISTED_CLASSES,
            painting.BAR_HEIGHT,
            painting.SWATCH,
            painting.THINNEST_SEGMENT,
        ),
        "byHand": cards.BY_HAND,
        "maxBranches": MAX_BRANCHES,
        "gap": layout.GAP,
        "stub": layout.STUB,
        "bend": (layout.MIN_BEND, layout.MAX_BEND, layout.BEND_SLOPE),
        "thickness": (layout.THINNEST, layout.THICKEST),
    }
