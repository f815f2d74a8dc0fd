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
from gaintree.studio.bench import Bench
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session


def studio_steps(rows=1_000_000):
    """Each step is timed from the request's JSON to the answer's, and so includes the new view."""
    columns, labels = workload("mixed", rows)
    learn = partial(gaintree.learn, columns, labels, threads=THREADS)
    editor = gaintree.edit(columns, labels, test=0.25, threads=THREADS).grow()
    session, model = Session(Saver(Path()), bench=Bench(editor, "mixed")), editor.model
    root = model.schema.columns[model.tree.splits.column[0]]
    moved = {"cuts": [0.1]} if root.numeric else {"groups": [[0, 1]]}
    leaf = int(model.apply(columns[:1])[0])
    steps = {
        "list the root's candidates": {"type": "get_node", "node": 1},
        "show a histogram there": {"type": "get_column", "node": 1, "column": "x4"},
        "move the root's cut": {
            "type": "split",
            "node": 1,
            "column": root.name,
            "branching": moved,
        },
        "split a leaf": {"type": "split", "node": leaf, "column": "x6", "branching": {"cuts": [0]}},
        "prune": {"type": "prune", "node": 2},
        "grow a leaf to 4 leaves": {"type": "grow", "node": leaf, "max_leaves": 4},
    }

    def take(request):
        answer = session.answer(json.dumps(request | {"revision": session.revision}))
        assert not answer.startswith(b'{"type":"problem"'), answer
        # An undo leaves nothing already counted for the next step.
        (editor.prune(leaf) if request["type"].startswith("get") else editor).undo()

    fit, *seconds = in_turns(learn, *(partial(take, each) for each in steps.values()))
    print_header(f"{rows:,} mixed rows, {model.n_leaves} leaves", "time", "of a default fit")
    print_row("default fit", duration(fit), "1")
    for name, each in zip(steps, seconds, strict=True):
        print_row(name, duration(each), f"{each / fit:.2f}")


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
    studio_steps()
    c45()
