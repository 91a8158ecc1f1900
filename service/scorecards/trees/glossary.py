"""What the catalogue says of each split criterion, and of each figure in the working."""

from scorecards.contract.results.catalogue import Better, Entry


def _entry(
    name: str,
    meaning: str,
    formula: str,
    *,
    task: str = "classification",
    span: tuple[float | None, float | None] = (0, None),
    better: Better = "higher",
    undefined_when: str | None = None,
) -> Entry:
    return Entry(
        name=name,
        tasks=["classification", "regression"] if task == "any" else [task],
        meaning=meaning,
        formula=formula,
        range=list(span),
        better=better,
        inputs=["features"],
        undefined_when=undefined_when,
    )


_GINI = "Σ p(1 − p) over the classes' shares"
_EMPTY_CELL = "the target is not binary, or a branch lacks one of its classes"

GLOSSARY = (
    _entry(
        "gini",
        "The criterion that splits for the largest Gini gain. It is not the Gini coefficient.",
        _GINI,
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "gini_impurity",
        "The chance that two rows drawn at random differ in class.",
        _GINI,
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "weighted_gini",
        "The Gini impurity that is left after a split.",
        "Σ branch's share × branch's gini_impurity",
        span=(0, 1),
        better="lower",
    ),
    _entry(
        "gini_gain",
        "The Gini impurity that a split removes.",
        "gini_impurity − weighted_gini",
        span=(0, 1),
    ),
    _entry(
        "entropy",
        "The bits needed to tell a row's class.",
        "−Σ p log₂ p over the classes' shares",
        better="lower",
    ),
    _entry(
        "weighted_entropy",
        "The entropy that is left after a split.",
        "Σ branch's share × branch's entropy",
        better="lower",
    ),
    _entry(
        "information_gain",
        "The bits that a row's branch tells of its class.",
        "entropy − weighted_entropy",
    ),
    _entry(
        "gain_ratio",
        "Information gain for each bit of the split itself, which handicaps many small branches.",
        "information_gain / entropy of the branches' shares",
        span=(0, 1),
        undefined_when="there is a single branch",
    ),
    _entry(
        "variance",
        "The mean squared error of predicting the mean.",
        "mean of (target − mean)²",
        task="regression",
        better="lower",
    ),
    _entry(
        "weighted_variance",
        "The variance that is left after a split.",
        "Σ branch's share × branch's variance",
        task="regression",
        better="lower",
    ),
    _entry(
        "variance_reduction",
        "The variance that a split removes.",
        "variance − weighted_variance",
        task="regression",
    ),
    _entry(
        "woe",
        "Weight of evidence: how strongly a branch points to the negative class.",
        "ln(share of all negatives / share of all positives)",
        span=(None, None),
        better="neither",
        undefined_when=f"{_EMPTY_CELL}, or no class is known as positive",
    ),
    _entry(
        "information_value",
        "How differently the two classes spread over the branches.",
        "Σ (share of all negatives − share of all positives) × woe",
        undefined_when=_EMPTY_CELL,
    ),
    _entry(
        "p_value",
        "The chance that noise splits this well, allowing for the search.",
        "tail of a chi-square, corrected for the thresholds or bins tried",
        task="any",
        span=(0, 1),
        better="lower",
    ),
)
