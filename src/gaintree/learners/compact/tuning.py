"""Every constant that shapes a compact tree. `benchmarks/ablation.py` moves each in turn."""

# What bounds the time.
SAMPLE_ROWS = 50_000  # that are searched; below 2^16, so that two bytes number their categories
MOST_COLUMNS = 64  # that are searched, besides those that the grown tree uses
MOST_LEAVES = 100  # of a tree that is searched on a sample; five times as many on all the rows
WORK = 10**8  # cells that lookahead may read

# Evidence.
CROWDS = 10  # so many of the heaviest rows count for at most so many times the next
PROBING_SHARE = 0.1  # of the table in a node, and of the node in a branch, to split with no gain
SHAPE_BITS = 2  # a split adds two nodes, each a leaf or not
CLASS_BITS = 1.5  # for each class past the second: about twice what it lets a split gain by chance
SHRINKAGE = 20  # the rows that a node borrows from its parent, if the tree explains nothing

# The size of a tree with no limit.
KEPT_SKILL = 0.955
NOTICEABLE = 0.005  # a share of the skill
EASY_LEAVES = 12  # so many can be read anyway

# The search.
ROOTS = 3  # a node tries so many of its best columns, and so many of the splits just below it
ROUNDS = 2  # of polishing, which as many of the best trials get
OVERGROWTH = 1.5

# The teacher.
FEW_ROWS = 4000  # up to here there is one, and it makes up about so many rows
N_TREES = 16
FOREST_ROWS = 1500  # a table of a half or a third as many has two or three times the trees
SEEN_SHARE = 0.85  # of the rows, by each tree
TAUGHT_SHARE = 0.75  # of the weight, which the made-up rows get
LEAST_LEAD = 2.5  # in standard errors, for a forest that seems no better than the pruned tree
PARTNER_CHOICES = 4  # in regression, a row is mixed with the nearest of so many
CLASS_PRICE = 0.26
MEAN_PRICE = 0.9
LIMITED_PRICE = 0.3  # multiplies those, where the user has said how much they can read
