"""Trees of several shapes beside scikit-learn's: python -m benchmarks.tree_shapes

Ours is the whole job, with its pruning path, rules and training scorecard. Theirs is `fit` alone.
"""

import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import scorecards

# rows, features, classes (0 for numbers), criterion, depth (0 for no limit)
SHAPES = [
    (200_000, 20, 2, "gini", 8),
    (200_000, 20, 2, "entropy", 8),
    (200_000, 20, 0, "variance", 8),
    (200_000, 20, 10, "gini", 8),
    (50_000, 20, 2, "gini", 0),
    (1_000, 20, 2, "gini", 0),
]


def timed(work, repeats):
    """The least processor time of several runs, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def compare(rows, features, classes, criterion, depth):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features)).astype(np.float32)
    y = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=rows)
    options = {"max_depth": depth or None, "random_state": 0}
    peer = DecisionTreeRegressor(**options)
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
        peer = DecisionTreeClassifier(criterion=criterion, **options)
    table = {f"x{column}": values for column, values in enumerate(x.T)}
    asked = {"target": y, "criterion": criterion, "max_depth": depth}
    ours, grown = timed(lambda: scorecards.tree(table, **asked), 3)
    theirs, _ = timed(lambda: peer.fit(x, y), 1 if rows > 10_000 else 3)
    score = grown.training.metrics["accuracy" if classes else "r2"]
    assert abs(score - peer.score(x, y)) < 1e-4, "the two trees disagree"
    target = f"{classes} classes, {criterion}" if classes else "numbers"
    print(
        f"| {rows:,} × {features} | {target} | {depth or 'no limit'} | {grown.leaves:,} "
        f"| {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f}× |"
    )


if __name__ == "__main__":
    print("| Table | Target | Depth | Leaves | Ours, s | scikit-learn, s | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for shape in SHAPES:
        compare(*shape)
