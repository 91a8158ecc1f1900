"""The ranking metrics from their definitions, over every order of the equal scores."""

from collections import defaultdict
from itertools import chain, groupby, permutations, product
from math import log2

import numpy as np

NAMES = ("ndcg", "precision_at_k", "recall_at_k", "hit_rate", "mrr", "map")


def _dcg(gains, k):
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains[:k], 1))


def _of_order(ranked, every, k):
    ranks = [rank for rank, gain in enumerate(ranked, 1) if gain > 0]
    hits, relevant = sum(rank <= k for rank in ranks), sum(gain > 0 for gain in every)
    return (
        _dcg(ranked, k) / _dcg(sorted(every, reverse=True), k),
        hits / k,
        hits / relevant,
        hits > 0,
        1 / ranks[0] if ranks else 0,
        sum(found / rank for found, rank in enumerate(ranks, 1)) / relevant,
    )


def of_query(items, k):
    """From (score, relevance) pairs, in the order of `NAMES`."""
    retrieved = sorted((item for item in items if item[0] is not None), reverse=True)
    ties = [[gain for _, gain in tie] for _, tie in groupby(retrieved, lambda item: item[0])]
    # Each distinct order of a tie's gains stands for equally many orders of its items.
    orders = product(*(set(permutations(tie)) for tie in ties))
    every = [gain for _, gain in items]
    return np.mean([_of_order([*chain(*order)], every, k) for order in orders], axis=0)


def ranking(query, actual, score, k, weight):
    items, weights = defaultdict(list), dict(zip(query, weight, strict=True))
    for name, *item in zip(query, score, actual, strict=True):
        items[name].append(tuple(item))
    kept = [name for name, own in items.items() if any(gain for _, gain in own)]
    values = [of_query(items[name], k) for name in kept]
    means = np.average(values, axis=0, weights=[weights[name] for name in kept])
    return dict(zip(NAMES, means, strict=True))
