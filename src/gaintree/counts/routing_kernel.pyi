from gaintree.support.arrays import Ints
from gaintree.tree.split import Splits

def branches_of_codes(splits: Splits, starts: Ints, codes: Ints) -> Ints: ...
