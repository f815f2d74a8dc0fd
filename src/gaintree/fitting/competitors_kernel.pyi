from gaintree.support.arrays import Floats, Ints

def best_few(
    gain: Floats,
    score: Floats,
    eligible: Ints,
    low: Floats,
    high: Floats,
    chosen: Ints,
    tolerance: Floats,
    sizes: Ints,
) -> Floats: ...
