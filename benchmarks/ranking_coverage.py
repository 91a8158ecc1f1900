"""How often a ranking's intervals hold: `python -m benchmarks.ranking_coverage [RUNS]`."""

import sys
from functools import cache, partial

import numpy as np

import scorecards
from benchmarks.simulation import Simulation, header, percentages

METRICS = ("ndcg", "mrr", "map", "precision_at_k", "recall_at_k", "hit_rate")
ITEMS, K = 20, 5
# The model's and the baseline's noise, and the step to which scores are rounded.
RANKERS = {
    "Weak": (3, 4, 0),
    "Fair": (1, 1.3, 0),
    "Fair, with ties": (1, 1.3, 1),
    "Strong": (0.4, 0.5, 0),
}
# The number of users, and of queries for each. A user's queries are all easy, or all hard.
DESIGNS = {"50 queries": (50, 1), "500 queries": (500, 1), "50 users of 10": (50, 10)}


def draw(kind, users, each, random):
    """Queries × items: the relevance, and two models' scores."""
    *noises, step = RANKERS[kind]
    match = random.normal(size=(users * each, ITEMS))
    hardness = random.lognormal(0, 0.6, users).repeat(each)[:, None]
    scores = [match + noise * hardness * random.normal(size=match.shape) for noise in noises]
    return np.digitize(match, [1.2, 1.7, 2.2]), *(np.round(x / step) if step else x for x in scores)


@cache
def truth(kind):
    """From the definitions, on 400,000 queries whose ties are broken at random."""
    random = np.random.default_rng(2**32)
    actual, *scores = draw(kind, 400_000, 1, random)
    kept, ranks, found = actual.any(axis=1), np.arange(1, ITEMS + 1), []
    discount = (ranks <= K) / np.log2(ranks + 1)
    for score in scores:
        order = np.argsort(1e-9 * random.random(score.shape) - score)
        gains = np.take_along_axis(actual, order, axis=1)[kept]
        so_far = (gains > 0).cumsum(axis=1)
        hits, relevant = so_far[:, K - 1], so_far[:, -1]
        ndcg = gains @ discount / (-np.sort(-gains) @ discount)
        precision = ((gains > 0) * so_far / ranks).sum(axis=1) / relevant
        values = ndcg, 1 / ranks[(gains > 0).argmax(axis=1)], precision, hits / K, hits / relevant
        found.append(np.mean([*values, hits > 0], axis=1))
    return found[0], found[0] - found[1]


def holds(kind, design, truths, seed):
    users, each = DESIGNS[design]
    actual, score, old = map(np.ravel, draw(kind, users, each, np.random.default_rng(seed)))
    query = np.arange(users * each).repeat(ITEMS)
    cluster = query // each if each > 1 else None
    card = scorecards.ranking(
        query=query, actual=actual, score=score, baseline_score=old, k=K, cluster=cluster
    )
    return [
        [own[name].low <= true <= own[name].high for name, true in zip(METRICS, of, strict=True)]
        for own, of in zip((card.intervals, card.comparison.intervals), truths, strict=True)
    ]


def coverage(simulation):
    header("Ranker", "Rows", *(f"`{name}`" for name in METRICS), "Δ `ndcg`", "Δ `mrr`", "Other Δ")
    for kind in RANKERS:
        for design in DESIGNS:
            own, paired = simulation.runs(partial(holds, kind, design, truth(kind))).mean(axis=0)
            others = f"{100 * paired[2:].min():.1f}–{100 * paired[2:].max():.1f}"
            print(f"| {kind} | {design} | {percentages([*own, *paired[:2]])} | {others} |")
            simulation.expect(f"{kind}, {design}", [*own[:2], *paired[:2]], 0.92, 0.98)


if __name__ == "__main__":
    sys.exit(Simulation.main([coverage], runs=2000))
