"""A node's rows are kept from one step to the next, and give what rows found anew would."""

import random
from contextlib import suppress

import pytest
from amount_tables import claims

import gaintree
from gaintree.editing.editor import history_of, index_of, splitter_at


def figures(splitter):
    counts = splitter.counts_of_offered()
    listed = [(each.rows.tolist(), each.values.tolist()) for each in counts]
    return splitter.number, splitter.split, list(map(vars, splitter.offered)), str(listed)


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize(
    ("target", "algorithm"), [("amount", "compact"), ("area", "c4.5"), ("area", "cart")]
)
def test_kept_rows_agree_with_fresh_ones(target, algorithm):
    editor = gaintree.edit(claims(300), target, algorithm=algorithm, test=0.25)
    rng, n_kept = random.Random(0), 0
    for _ in range(40):
        node = rng.randint(1, min(len(editor.model.tree), 4))
        with suppress(gaintree.GaintreeError):
            before = splitter_at(editor, node)
            figures(before)
            step = rng.choice(["split", "split", "prune", "undo"])
            place = rng.choice([node, 1, 2])
            arguments = {
                "split": (place, "age", rng.randint(25, 70)),
                "prune": (place,),
                "undo": (),
            }
            getattr(editor, step)(*arguments[step])
            kept, now = splitter_at(editor, node), history_of(editor).current
            fresh = now.tables.splitter(now.tree, index_of(now.tree, node))
            assert figures(kept) == figures(fresh)
            n_kept += kept.batch is before.batch
    assert n_kept > 5
