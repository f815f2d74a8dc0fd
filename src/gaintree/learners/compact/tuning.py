"""Every constant that shapes a compact tree. `benchmarks/ablation.py` moves each in turn."""

# The sample.
SAMPLE_ROWS = 50_000  # at most 60,000, so that two bytes hold a code
TAPER_ROWS = 100_000  # past so many, twice the rows have half the sample
LEAST_SAMPLE = 16_000
CELLS = 64  # in which a number column is first counted
MOST_SLOTS = 64  # classes past so many share one
SPARE_ERRORS = 3  # in a sample, a branch is so many standard errors larger than `min_leaf` asks
CROWD = 10  # rows that are fewer than this are odd, and one with so many times their copies is real
FEW_COPIES = 0.02  # of the rows; so few repeats are not searched for copies
RECALL_FACTORS = (1, 0.3, 3)  # on the positive class's stake, which are tried for `min_recall`
WILD_RATE = 4  # in the search, no row has more times the rate of the next after a crowd
WILD_SPANS = 30  # a target so many times the others' range beyond them is wild
RARE_SHARE = 0.01  # of the weight, to which a rarer class is lifted

# What a split must show.
SHAPE_BITS = 2  # a split adds two nodes, each a leaf or not
CLASS_BITS = 1.5  # for each class past the second
NARROW_BITS = 8  # name any threshold. A set of categories pays for more than these in full
LEAST_ROWS = 3  # in a leaf, and in a category that is named, unless the tree is exact
TINY_ROWS = 200  # up to so many, one row is enough
CHOICE_STRICTNESS = 0.25  # the share of its charge that counts when a node chooses its cut
USUAL_STRICTNESS = 0.6  # where the judge has not set one
USUAL_SHRINKAGE = 20  # likewise: the rows that a node borrows, if the tree explains nothing
WINDOW_SHARE = 0.005  # of the loss, which a cut of a date pays below another
DATE_LEAVES = 32  # of a tree on a date alone, which shows how much that date can gain
STEADY_SHARE = 0.7  # of that gain; a date that has more from two cuts is not tested on later rows
DATE_HARM = 0.002  # of the loss; a date that adds more on later rows is not cut

# Growth.
PROBED_LEAVES = 12  # are grown whatever they gain, as two columns may matter only together
PROBING_SHARE = 0.1  # of the loss; on all the rows, a node that has so much is split likewise
FIRST_LEAVES = 32  # from which a tree is doubled while that pays,
EXPLORING_STRICTNESS = 0.35  # at this strictness
OVERGROWTH = 3  # growth goes on until splits gain so many times less than their price
NEARLY_EXACT = (
    0.05  # of the loss; a tree that leaves less is grown again in search of an exact rule
)
LONE_SHARE = 0.1  # of the leaves of an exact rule may hold a single row

# The judge.
FOLDS = 5
JUDGED_ROWS = 8000  # folds are tried until so many rows have been held out
STRICTNESSES = (1, 0.6, 0.35, 0.2, 0.1, 0.03)
TAUGHT_STRICTNESSES = (0.35, 0.1, 0.03, 0)
SHRINKAGES = (0.5, 2, 6, 18)
MOST_PRICE = 0.02  # of the loss, for a leaf
LEAST_PRICE = 0.05  # of what the thrift would ask of the largest tree that was grown
N_PRICES = 16
SMOOTHING = 0.22  # the share of a pruning's skill that is taken from each of its neighbours
THRIFT = 0.127  # the skill that a tree of full skill would have to add to be e times as large
THRIFTY_ROWS = 2000  # below so many the thrift falls,
THRIFT_POWER = 0.125  # as this power of the rows
LIMITED_THRIFT = 0.1  # multiplies that, where the user has said how much they can read
EASY_LEAVES = 100  # are added to each size before sizes are compared
CLASS_LEAVES = 15  # or so many for each class, if that is more
CLEAR_SKILL = 2  # over the root of the rows: a held-out skill of less may be luck
LUCKY_ROWS = 0.5  # of loss, for each leaf with no teacher: the best pruning is partly lucky
FREE_LEAVES = 8  # cost nothing

# The teacher.
TAUGHT_ROWS = 6000  # a table of more has none
MADE_UP_ROWS = 4000
TAUGHT_SHARE = 0.8  # of the weight, which the made-up rows get
PARTNER_CHOICES = 4  # for a mean, a row is mixed with the nearest of so many
N_TREES = 5  # in each fold's forest
FOREST_ROWS = 1500  # a table of a quarter as many has twice the trees
FOREST_LEAVES = 1000  # the most in a tree
FOREST_COLUMNS = 64
UNEVEN_ROWS = 10  # in a forest's leaf, for each time that weights divide the evidence
FOREST_SAY = 1  # how much the forest's own lead on held-out rows counts for the teacher

# The teacher for events. Events are counted as so many of a Poisson count as would be as sure.
SMOOTHED_EVENTS = 9000  # a sample of more has none
SMOOTHED_SKILL = 0.5  # and nor has one of which it explains more,
SMOOTHED_SAMPLE = 0.5  # or one that is a smaller share of the table
SMOOTHED_SHARE = 0.5  # of a row's events, which those that it expects replace
SMOOTHED_PRICE = 1.7  # the least deviance that a leaf must then save
REAL_GAIN = 3  # and the least that it must save on the real events
SMOOTHED_THRIFT = 0.0022  # the skill that a leaf would have to add to a tree of full skill
SMOOTHED_STRICTNESS = 0.03
SMOOTHED_SHRINKAGE = 10
SWEEPS = 5  # through the columns
STEP = 0.6  # of the way to a column's own estimate, in each sweep
PRIOR_EVENTS = 40  # that agree with the model so far, and are added to each cell
NEIGHBOURHOOD = 0.08  # the share of the expected events over which a number's effect is smooth
DOUBT = 0.5  # times what chance gains, which is taken off a step's gain

# Lookahead.
WORK = 6e7  # cells that it may count, in a table that is all in the sample
TRIAL_ROWS = 16_000
TRIAL_COLUMNS = 16
LEAST_SAY = 0.01  # of the best column's gain, for a column to be in the trials
HORIZON = 32  # the most leaves of a trial
OTHER_COLUMNS = 3  # whose best cuts a node tries
LOWER_CUTS = 2  # of the best trial, which it tries too
ROUNDS = 3  # of that, while each finds a better trial
TOPS = 0.8  # how much the tops of each e-fold of sizes count, beside the whole tree
READ_LEAVES = 16  # the largest top that counts, and the size that a notice suggests
CLEAR_ROWS = 3  # another cut must do better by so many rows' loss,
TAUGHT_CLEAR_ROWS = 1  # or so many, if the teacher prefers it
CLEAR_SHARE = 0.001  # and by this share of what the best by itself earns

# Reading.
ROUNDING_ROWS = 8  # rounding a threshold may add so many rows' loss
LEAST_ROUNDING = 0.0005  # but at least this share of what its node leaves,
MOST_ROUNDING = 0.01  # and at most this
SAME_CUT = 0.05  # a cut that gains this share less than its column's best is reported as another
READABLE_LEAVES = 32  # a default tree of more has a notice
NOTICEABLE = 0.01  # and so has one that gave up so much skill for its size
