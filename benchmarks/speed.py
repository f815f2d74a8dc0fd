"""One tree of depth 8 on a large table, fitted and used, beside the fastest peers."""

import timeit
from functools import partial
from itertools import chain

from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.accuracy import skill
from benchmarks.peers import PEERS
from benchmarks.races import Race, divided, print_races, skill_of
from benchmarks.support import DEPTH, THREADS, in_turns, print_ratios, timed, workload

ROWS = 1_000_000
KINDS = ("numeric", "categorical", "mixed")
CONTENDER = 2  # a peer within this factor of the fastest is timed again, in turns with gaintree

learn = partial(gaintree.learn, max_depth=DEPTH, threads=THREADS)


def against_fastest(ours, peers, first_seconds):
    """The name of the fastest peer, our seconds, and its seconds."""
    names = [
        each for each in peers if first_seconds[each] < CONTENDER * min(first_seconds.values())
    ]
    own, *theirs = in_turns(ours, *(peers[each] for each in names))
    seconds, fastest = min(zip(theirs, names, strict=True))
    return fastest, own, seconds


def one_table(kind):
    """The races of its fits, and the times of its predictions."""
    training, fresh = divided(*workload(kind, 2 * ROWS), ROWS)
    fits = {name: partial(fit, *training) for name, fit in PEERS.items()}
    fit_seconds, predict_seconds, predicts, skills = {}, {}, {}, {}
    for name, fit in fits.items():
        fit_seconds[name], predict = timed(fit)
        predicts[name] = partial(predict, fresh.columns)
        predict_seconds[name], chances = timed(predicts[name])
        skills[name] = skill(fresh.target, chances)

    model = learn(*training)
    peer, own, theirs = against_fastest(partial(learn, *training), fits, fit_seconds)
    race = Race(own, skill_of(model, fresh), theirs, skills[peer])
    races = [(f"{kind}: `max_depth={DEPTH}`, against {peer}", race)]
    ours = partial(model.predict, fresh.columns)
    peer, *seconds = against_fastest(ours, predicts, predict_seconds)
    ratios = [(f"predict, {kind}, against {peer}", *seconds)]
    if kind == "numeric":
        exact, peer = partial(learn, *training, algorithm="cart"), "scikit-learn"
        race = Race(
            *in_turns(exact, runs=3), skill_of(exact(), fresh), fit_seconds[peer], skills[peer]
        )
        races.append((f"numeric: the same by exact `cart`, against {peer}", race))
        some, _ = divided(*training, 50_000)
        ratios.append((f"`predict_one`, against {peer}", *one_row(*some)))
    return races, ratios


def one_row(columns, labels, calls=2000):
    """scikit-learn gets an array, which it reads faster than a frame."""
    ours = partial(learn(columns, labels).predict_one, columns.iloc[0].to_dict())
    model = DecisionTreeClassifier(max_depth=DEPTH).fit(columns.to_numpy(), labels)
    theirs = partial(model.predict, columns.to_numpy()[:1])
    jobs = (partial(timeit.timeit, job, number=calls) for job in (ours, theirs))
    return [seconds / calls for seconds in in_turns(*jobs)]


def from_text():
    """Half as many mixed rows, whose categories are Python's strings. LightGBM converts them."""
    columns, labels = workload("mixed", ROWS)
    names = columns.select_dtypes("category").columns
    training, fresh = divided(columns.astype(dict.fromkeys(names, object)), labels, ROWS // 2)

    def converted(rows):
        return rows.columns.astype(dict.fromkeys(names, "category"))

    def peer():
        return PEERS["LightGBM"](converted(training), training.target)

    own, theirs = in_turns(partial(learn, *training), peer)
    peer_skill = skill(fresh.target, peer()(converted(fresh)))
    race = Race(own, skill_of(learn(*training), fresh), theirs, peer_skill)
    return "mixed: half as many rows with `object` text, against LightGBM", race


def main():
    races, ratios = zip(*map(one_table, KINDS), strict=True)
    print_races([*chain(*races), from_text()])
    print_ratios(chain(*ratios))
