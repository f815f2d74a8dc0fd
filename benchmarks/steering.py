"""The editor's steps on a million rows, and `c4.5` as its table grows."""

from functools import partial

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


def editor_steps(rows=1_000_000):
    columns, labels = workload("mixed", rows)
    learn = partial(gaintree.learn, columns, labels, threads=THREADS)
    editor = gaintree.edit(columns, labels, model=learn(), threads=THREADS)
    root = editor.model.schema.columns[editor.model.tree.splits.column[0]]
    moved = 0.1 if root.numeric else [root.categories[:2]]
    leaf = int(editor.model.apply(columns[:1])[0])
    # Each step ends with an undo, so that the next finds nothing already counted.
    steps = {
        "candidates at the root": lambda: (editor.candidates(1), editor.prune(leaf)),
        "split the root anew": lambda: editor.split(1, "x4"),
        "move the root's cut": lambda: editor.split(1, root.name, at=moved),
        "split a leaf": lambda: editor.split(leaf, "x6", at=[-1, 1]),
        "prune": lambda: editor.prune(2),
        "grow a leaf to 4 leaves": lambda: editor.grow(leaf, max_leaves=4),
    }
    jobs = [lambda step=step: (step(), editor.model, editor.undo()) for step in steps.values()]
    fit, *seconds = in_turns(learn, *jobs)
    print_header(f"{rows:,} mixed rows", "time", "of a default fit")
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
    editor_steps()
    c45()
