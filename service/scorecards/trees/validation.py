"""Cross-validation: dealing rows into folds, and choosing how hard to prune."""

from collections.abc import Iterator

import numpy as np

from scorecards.contract.columns import Feature, Floats, Ints, Labels
from scorecards.trees.budget import TreeBudget
from scorecards.trees.growth import Fitted, Growth, grow
from scorecards.trees.pruning import Pruning, prunings
from scorecards.trees.sample import TreeSample

PRUNING_FOLDS = 5
_MOST_DEALT = 2**18


def each_fold(sample: TreeSample, folds: int, seed: int) -> Iterator[tuple[TreeSample, TreeSample]]:
    """For each fold, the rest of the rows and its own. A `count` is split, but no cluster."""
    count, cluster = sample.weights.count, sample.weights.cluster
    whole = np.ones(sample.weights.size) if count is None else count
    random = np.random.default_rng(seed)
    if cluster is not None:
        homes = _deal_clusters(cluster, sample.target, folds, random)
        hands: Iterator[Floats] = (whole * (homes == fold) for fold in range(folds))
    elif sample.weights.rows <= max(len(whole), _MOST_DEALT):
        hands = _deal(sample, whole, folds, random)
    else:
        hands = _draw(whole, folds, random)
    for held in hands:
        yield sample.recounted(whole - held), sample.recounted(held)


def _deal_clusters(cluster: Ints, target: Feature, folds: int, random: np.random.Generator) -> Ints:
    """Each row's fold. Clusters are dealt as rows are, by the class of a random row in each."""
    rows = random.permutation(len(cluster))
    codes, firsts = np.unique(cluster[rows], return_index=True)
    deck = random.permutation(len(codes))
    if isinstance(target, Labels):
        deck = deck[target.codes[rows[firsts[deck]]].argsort(kind="stable")]
    homes = np.zeros(int(codes[-1]) + 1, dtype=np.intp)
    homes[codes[deck]] = np.arange(len(deck)) % folds
    return homes[cluster]


def _deal(
    sample: TreeSample, count: Floats, folds: int, random: np.random.Generator
) -> Iterator[Floats]:
    """Shuffle, and deal like cards, class by class, so that each fold has its share of each."""
    deck = random.permutation(np.arange(len(count)).repeat(count.astype(np.intp)))
    if isinstance(sample.target, Labels):
        deck = deck[sample.target.codes[deck].argsort(kind="stable")]
    for fold in range(folds):
        yield np.bincount(deck[fold::folds], minlength=len(count)).astype(float)


def _draw(count: Floats, folds: int, random: np.random.Generator) -> Iterator[Floats]:
    """Counts too large to lay out as a deck are large enough for chance to share them evenly."""
    left = count.astype(np.int64)
    for folds_left in range(folds, 0, -1):
        held = random.binomial(left, 1 / folds_left)
        left -= held
        yield held.astype(float)


def best_alpha(
    pruning: Pruning, sample: TreeSample, growth: Growth, seed: int, budget: TreeBudget
) -> float:
    """The strength with the least squared error on held-out rows; of equals, the strongest.

    For classes that is the Brier score, which unlike accuracy still rewards a useful split when
    one class is the commonest on both sides.
    """
    alphas = np.unique([step.alpha for step in pruning.path])
    if len(alphas) == 1:
        return 0.0
    # Each pruning holds over a range of strengths, and is tried in the middle of it.
    tried = np.append(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]), np.inf)
    errors = np.zeros(len(tried))
    for rest, held in each_fold(sample, min(PRUNING_FOLDS, sample.weights.units), seed):
        theirs = prunings(grow(rest, growth, budget))
        order = theirs.alpha.argsort()
        changes = _changes_in_error(theirs.tree, held, budget)[order]
        from_here_on = np.append(changes[::-1].cumsum()[::-1], 0)
        errors += from_here_on[theirs.alpha[order].searchsorted(tried, side="right")]
    best = len(errors) - 1 - errors[::-1].argmin()
    return float(min(tried[best], alphas[-1]))


def _changes_in_error(tree: Fitted, held: TreeSample, budget: TreeBudget) -> Floats:
    """What each node's split adds to the squared error of the held-out rows."""
    census, target, weight = tree.census, held.target, held.weights.combined
    shares = census.shares if isinstance(target, Labels) else np.empty((0, 0))
    squares = (shares**2).sum(axis=0)

    def error(rows: Ints, nodes: Ints) -> Floats:
        squared: Floats = (
            1 - 2 * shares[target.codes[rows], nodes] + squares[nodes]
            if isinstance(target, Labels)
            else (target[rows] - census.totals[0, nodes]) ** 2
        )
        return squared

    changes = np.zeros(len(tree.parent))
    for rows, parents, nodes in tree.router.descend(held.features, held.weights.size, budget):
        change = error(rows, nodes) - error(rows, parents)
        np.add.at(changes, parents, change if weight is None else change * weight[rows])
    return changes
