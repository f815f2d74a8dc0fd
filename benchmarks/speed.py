"""One tree of depth 8 on a large table, fitted and used, beside the fastest peers."""

import timeit
from functools import partial

from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.peers import PEERS
from benchmarks.support import (
    DEPTH,
    THREADS,
    duration,
    in_turns,
    print_header,
    print_ratios,
    print_row,
    timed,
    workload,
)

ROWS = 1_000_000
KINDS = ("numeric", "categorical", "mixed")
CONTENDER = 2  # a peer within this factor of the fastest is timed again, in turns with gaintree


def learn(columns, labels, threads=THREADS, **options):
    return gaintree.learn(columns, labels, max_depth=DEPTH, threads=threads, **options)


def against_fastest(name, ours, peers, first_seconds):
    names = [
        each for each in peers if first_seconds[each] < CONTENDER * min(first_seconds.values())
    ]
    own, *theirs = in_turns(ours, *(peers[each] for each in names))
    seconds, fastest = min(zip(theirs, names, strict=True))
    return f"{name}, against {fastest}", own, seconds


def one_table(kind):
    """Prints each library's first fit and its accuracy, and returns the ratios."""
    # Each seed has effects of its own, so the fresh rows are cut from the same table.
    rows, truth = workload(kind, 2 * ROWS)
    columns, fresh = (rows[some].copy() for some in (slice(ROWS), slice(ROWS, None)))
    labels = truth[:ROWS]
    fits = {"gaintree": lambda: learn(columns, labels).predict}
    fits |= {name: partial(fit, columns, labels) for name, fit in PEERS.items()}
    fit_seconds, predict_seconds, predicts, cells = {}, {}, {}, []
    for name, fit in fits.items():
        fit_seconds[name], predict = timed(fit)
        predicts[name] = partial(predict, fresh)
        predict_seconds[name], answers = timed(predicts[name])
        cells.append(f"{(answers == truth[ROWS:]).mean():.2%} in {duration(fit_seconds[name])}")
    print_row(kind, *cells)

    del fit_seconds["gaintree"], predict_seconds["gaintree"]
    ratios = [
        against_fastest(f"fit, {kind}", fits.pop("gaintree"), fits, fit_seconds),
        against_fastest(f"predict, {kind}", predicts.pop("gaintree"), predicts, predict_seconds),
    ]
    if kind == "numeric":
        (exact,) = in_turns(partial(learn, columns, labels, algorithm="cart"), runs=3)
        one, two = in_turns(*(partial(learn, columns, labels, n) for n in (1, 2)), runs=15)
        ratios += [
            ("exact `cart` fit, numeric, against scikit-learn", exact, fit_seconds["scikit-learn"]),
            ("`predict_one`, against scikit-learn", *one_row(columns[:50_000], labels[:50_000])),
            ("fit, numeric, two threads against one", two, one),
        ]
    return ratios


def one_row(columns, labels, calls=2000):
    """scikit-learn gets an array, which it reads faster than a frame."""
    ours = partial(learn(columns, labels).predict_one, columns.iloc[0].to_dict())
    model = DecisionTreeClassifier(max_depth=DEPTH).fit(columns.to_numpy(), labels)
    theirs = partial(model.predict, columns.to_numpy()[:1])
    jobs = (partial(timeit.timeit, job, number=calls) for job in (ours, theirs))
    return [seconds / calls for seconds in in_turns(*jobs)]


def other_doors(rows=ROWS // 2, runs=5):
    columns, labels = workload("mixed", rows)
    columns = columns.round(4)
    names = columns.select_dtypes("category").columns
    texts = columns.astype(dict.fromkeys(names, object))
    yield (
        "fit from `object` text, against LightGBM with the conversion to categories",
        *in_turns(
            partial(learn, texts, labels),
            lambda: PEERS["LightGBM"](texts.astype(dict.fromkeys(names, "category")), labels),
            runs=runs,
        ),
    )


def main():
    print_header("accuracy on fresh rows, and first fit", "gaintree", *PEERS)
    ratios = [ratio for kind in KINDS for ratio in one_table(kind)]
    ratios += other_doors()
    print_ratios(sorted(ratios, key=lambda ratio: "predict" in ratio[0]))
