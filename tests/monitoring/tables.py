"""Seeded rows of one model over some weeks."""

import numpy as np
from scipy.special import expit

DAY, MONDAY = 86_400, 1_767_571_200
WEEKLY = {"time": "time", "window": "1w"}


def weeks(first, count, rows=700, seed=None, shift=0, links=1, days=None):
    """`links` is how strongly the outcome follows the score, in each week or in all."""
    random = np.random.default_rng(first if seed is None else seed)
    day = np.arange(days or 7 * count).repeat(rows // 7)
    logit = random.normal(shift - 0.5, 1.5, len(day))
    link = np.broadcast_to(links, count)[day // 7]
    return {
        "score": expit(logit),
        "actual": 1.0 * (random.random(len(day)) < expit(link * logit)),
        "time": MONDAY + (7 * first + day) * DAY + random.integers(24, size=len(day)) * 3600,
        "shop": random.choice(["east", "west"], len(day)),
        "age": random.normal(40, 10, len(day)),
        "w": random.uniform(0.5, 2, len(day)),
    }


def part(table, chosen):
    return {name: column[chosen] for name, column in table.items()}


def without(table, *names):
    return {name: column for name, column in table.items() if name not in names}


def labelled_only(table, chosen):
    return table | {"actual": np.where(chosen, table["actual"], np.nan)}


def codes(card):
    return [each.code for each in card.warnings]
