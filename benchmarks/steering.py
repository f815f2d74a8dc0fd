"""The studio's steps on a million rows, and `c4.5` as its table grows."""

import json
from functools import partial
from pathlib import Path

from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.support import (
    THREADS,
    duration,
    in_turns,
    print_header,
    print_ratios,
    print_row,
    workload,
)
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session
from gaintree.studio.workbench import Workbench


def studio_steps(kind, rows=1_000_000):
    """The page's requests in the order in which it sends them, from JSON in to JSON out."""
    columns, labels = workload(kind, rows)
    learn = partial(gaintree.learn, columns, labels, threads=THREADS)
    editor = gaintree.edit(columns, labels, test=0.25, threads=THREADS).grow()
    session, model = Session(Saver(Path()), workbench=Workbench(editor, kind)), editor.model
    root = model.schema.columns[model.tree.splits.column[0]]
    at_root = {"node": 1, "column": root.name}
    moved = {"branching": {"cuts": [0.1]} if root.numeric else {"groups": [[0, 1]]}}
    leaf = int(model.apply(columns[:1])[0])
    steps = [
        ("list the root's candidates", {"type": "get_node", "node": 1}),
        ("show a histogram", {"type": "get_column", **at_root}),
        ("preview a cut", {"type": "get_preview", **at_root, **moved}),
        ("move the root's cut", {"type": "split", **at_root, **moved}),
        ("undo", {"type": "undo"}),
        ("list a leaf's candidates", {"type": "get_node", "node": leaf}),
        ("split the leaf", {"type": "split", "node": leaf, "column": columns.columns[6]}),
        (None, {"type": "undo"}),
        ("grow the leaf to 4 leaves", {"type": "grow", "node": leaf, "max_leaves": 4}),
        (None, {"type": "undo"}),
    ]

    def take(request):
        answer = session.answer(json.dumps(request | {"revision": session.revision}))
        assert not answer.startswith(b'{"type":"problem"'), answer

    fit, *seconds = in_turns(learn, *(partial(take, request) for _, request in steps))
    print_header(f"{rows:,} {kind} rows, {model.n_leaves} leaves", "time")
    print_row("default fit", duration(fit))
    for (name, _), each in zip(steps, seconds, strict=True):
        if name:
            print_row(name, duration(each))


def c45(sizes=(10_000, 100_000)):
    results = []
    for rows in sizes:
        columns, labels = workload("numeric", rows)
        table = columns.round(4), labels
        ours = partial(gaintree.learn, *table, algorithm="c4.5", threads=THREADS)
        peer = partial(DecisionTreeClassifier(criterion="entropy").fit, *table)
        results.append((f"`c4.5`, {rows:,} rows; scikit-learn", *in_turns(ours, peer, runs=3)))
    print_ratios(results)


def main():
    for kind in ("numeric", "categorical", "mixed"):
        studio_steps(kind)
    c45()
