"""Whether chosen thresholds, gaps and calibration intervals keep their promises.

python -m benchmarks.choosing [RUNS] [thresholds | gaps | calibration | rare_spots]
"""

import sys
from functools import partial

import numpy as np
from scipy import optimize, special, stats

import scorecards
from benchmarks.simulation import Simulation, header, percentages

ROWS, PREVALENCE = 3_000, 0.3
SHIFT = np.sqrt(2) * stats.norm.ppf(0.96)
"""Between the classes' normal scores, for an AUC of 0.96."""


def true_rates(threshold):
    recall, fpr = stats.norm.sf(threshold - SHIFT), stats.norm.sf(threshold)
    return PREVALENCE * recall / (PREVALENCE * recall + (1 - PREVALENCE) * fpr), recall


def chosen(check, kind, run):
    """Whether there is a threshold, whether its true precision is under 0.9, and its recall."""
    random, options = np.random.default_rng(run), {}
    actual, noise = random.random(ROWS) < PREVALENCE, random.normal(size=ROWS)
    if kind == "weights":
        options["weight"] = random.lognormal(0, 0.7, ROWS)
    if kind == "a tenth of the negatives":
        actual = random.random(ROWS) < PREVALENCE / (PREVALENCE + (1 - PREVALENCE) / 10)
        options["weight"] = np.where(actual, 1, 10)
    if kind in ("clusters", "clusters ignored"):
        cluster = np.arange(ROWS) // 10
        actual, noise = actual[cluster], (noise + random.normal(size=ROWS)[cluster]) / np.sqrt(2)
        options = {"cluster": cluster} if kind == "clusters" else {}
    options |= {"metrics": "recall", "optimize": "recall", "subject_to": check}
    card = scorecards.classification(actual=actual, score=SHIFT * actual + noise, **options)
    if card.threshold is None:
        return 0, 0, 0
    precision, recall = true_rates(card.threshold)
    return 1, precision < 0.9, recall


def chosen_in_vain(target, run):
    """The scores are noise, and every threshold's true precision is a hair under the target."""
    random = np.random.default_rng(run)
    card = scorecards.classification(
        actual=random.random(ROWS) < target - 1e-6,
        score=random.random(ROWS),
        metrics="recall",
        optimize="recall",
        subject_to=f"precision.low >= {target}",
    )
    return card.threshold is not None


def thresholds(simulation):
    best = true_rates(optimize.brentq(lambda at: true_rates(at)[0] - 0.9, 0, 4))[1]
    header("`subject_to`", "Rows", "Finds a threshold", "Keeps 0.9", f"Recall (best {best:.3f})")
    for check, kind, share in [
        ("precision >= 0.9", "independent", 1),
        ("precision.low >= 0.9", "independent", 1),
        ("precision.low >= 0.9", "weights", 1),
        ("precision.low >= 0.9", "a tenth of the negatives", 1),
        ("precision.low >= 0.9", "clusters ignored", 1),
        ("precision.low >= 0.9", "clusters", 0.4),
    ]:
        found, broken, recall = simulation.runs(partial(chosen, check, kind), share).mean(axis=0)
        print(f"| `{check}` | {kind} | {percentages([found, 1 - broken])} | {recall:.3f} |")
        if ".low" in check and kind != "clusters ignored":
            simulation.expect(f"the promise on {kind}", 1 - broken, 0.94, 1)
        if ".low" in check and kind == "independent":
            simulation.expect("the recall given up", best - recall, 0, 0.08)
    header("Precision promised of noise", "Finds a threshold")
    for target in (0.05, 0.5, 0.9):
        rate = simulation.runs(partial(chosen_in_vain, target)).mean()
        print(f"| {target} | {percentages([rate])} |")
        simulation.expect(f"a threshold in noise at {target}", rate, 0, 0.05)


def gap_found(rates, sizes, tilt, run):
    """Whether a gap is proven, whether four fifths are, and whether each interval holds the truth.

    With `tilt`, 40 clusters each favour one of two groups.
    """
    random, rates = np.random.default_rng(run), np.array(rates)
    group = np.repeat(np.arange(len(rates)), sizes)
    cluster = np.arange(len(group)) % 40
    chance = rates[group] + tilt * random.uniform(-1, 1, 40)[cluster] * (2 * group - 1)
    selected = random.random(len(group)) < chance
    card = scorecards.classification(
        actual=selected,
        predicted=selected,
        by={"group": group},
        cluster=cluster if tilt else None,
        metrics="selection_rate",
        include="gaps",
        require=["gap.selection_rate.low > 0", "ratio.selection_rate.low >= 0.8"],
    )
    gap, ratio = card.gaps[0].gap, card.gaps[0].ratio
    return [
        *(check.status == "pass" for check in card.checks),
        gap.low <= np.ptp(rates) <= gap.high,
        ratio.low <= rates.min() / rates.max() <= ratio.high,
    ]


def gaps(simulation):
    header("Selection rates", "`gap.low > 0`", "`ratio.low >= 0.8`", "Gap held", "Ratio held")
    for name, rates, sizes, tilt in [
        ("6 groups of 500, all 0.3", [0.3] * 6, 500, 0),
        ("6 groups of 40 to 2,000, all 0.3", [0.3] * 6, [40, 80, 200, 400, 1000, 2000], 0),
        ("2 groups of 2,000, a ratio of 0.79", [0.395, 0.5], 2000, 0),
        ("6 groups of 1,000, a ratio of 0.79", [0.395, 0.42, 0.45, 0.47, 0.5, 0.5], 1000, 0),
        ("2 groups of 2,000, a ratio of 0.9", [0.45, 0.5], 2000, 0),
        ("2 groups in 40 shared clusters, a ratio of 0.79", [0.395, 0.5], 2000, 0.3),
    ]:
        found = simulation.runs(partial(gap_found, rates, sizes, tilt)).mean(axis=0)
        print(f"| {name} | {percentages(found)} |")
        ratio = min(rates) / max(rates)
        simulation.expect(f"a false gap in {name}", found[0] * (ratio == 1), 0, 0.05)
        simulation.expect(f"a false pass in {name}", found[1] * (ratio < 0.8), 0, 0.05)
        simulation.expect(f"coverage in {name}", found[2:], 0.92, 1)


def calibration_held(rows, level, spread, kind, run):
    """The scores are the true chances, or a tenth of them."""
    random, options = np.random.default_rng(run), {}
    risk, luck = special.expit(random.normal(level, spread, rows)), random.random(rows)
    if kind == "clusters":
        options["cluster"] = cluster = np.arange(rows) // 10
        shared, own = random.normal(size=(2, rows))
        luck = special.ndtr((shared[cluster] + own) / np.sqrt(2))
    actual, ratio = luck < risk, 10 if kind == "low" else 1
    if kind == "sampled":
        options["weight"] = np.where(actual, 1, 10 * (random.random(rows) < 0.1))
    truths = {"observed_over_expected": ratio, "calibration_slope": 1}
    card = scorecards.classification(
        actual=actual, score=risk / ratio, metrics=[*truths], **options
    )
    found = [(card.intervals.get(name), truth) for name, truth in truths.items()]
    return [not each or each.low <= truth <= each.high for each, truth in found]


def calibration(simulation):
    header("Rows", "`observed_over_expected`", "`calibration_slope`")
    for name, *design in [
        ("10,000, 0.5% positive", 10_000, -5.8, 1, ""),
        ("2,000, 0.5% positive", 2_000, -5.8, 1, ""),
        ("10,000, 0.5% positive, scores ten times too low", 10_000, -5.8, 1, "low"),
        (
            "10,000, 2% positive, a tenth of the negatives kept, with weights",
            10_000,
            -4.4,
            1,
            "sampled",
        ),
        ("1,000, 30% positive, a strong model", 1_000, -1.8, 3, ""),
        ("2,000, 30% positive, in clusters of 10", 2_000, -1, 1, "clusters"),
    ]:
        held = simulation.runs(partial(calibration_held, *design)).mean(axis=0)
        print(f"| {name} | {percentages(held)} |")
        simulation.expect(name, held, 0.92, 0.98)


def channel_found(metric, recall, run):
    """Whether any spot is reported, and whether the channel is."""
    random, rows = np.random.default_rng(run), 20_000
    table = {name: random.random(rows) for name in "abc"}
    table["channel"] = random.choice(["web", "shop", "app", "phone"], rows, p=[0.3, 0.3, 0.3, 0.1])
    actual, by_phone = random.random(rows) < 0.02, table["channel"] == "phone"
    chance = np.where(actual, np.where(by_phone, recall, 0.8), 0.05)
    spots = scorecards.classification(
        table,
        actual=actual,
        predicted=random.random(rows) < chance,
        metrics="recall",
        include="weak_spots",
        weak_spot_metric=metric,
    ).weak_spots
    return bool(spots), any("channel = phone" in spot.rule for spot in spots)


def rare_spots(simulation):
    header("`weak_spot_metric`", "The channel's recall", "Reports a spot", "Names the channel")
    for metric, recall, share in [("accuracy", 0, 0.4), ("recall", 0, 1), ("recall", 0.8, 1)]:
        some, named = simulation.runs(partial(channel_found, metric, recall), share).mean(axis=0)
        print(f"| `{metric}` | {recall} | {percentages([some, named])} |")
        if metric == "recall":
            simulation.expect(
                f"spots at {recall}", *((some, 0, 0.05) if recall else (named, 0.9, 1))
            )


if __name__ == "__main__":
    sys.exit(Simulation.main([thresholds, gaps, calibration, rare_spots], runs=1_000))
