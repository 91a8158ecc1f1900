"""What all requests share."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from scorecards.errors import Fault, InputError, did_you_mean, shorten
from scorecards.schemas.fields import Column, Names, TableSource
from scorecards.wanted import Wanted

_OTHER_TOOLS_NAMES = {
    "y_true": "actual",
    "y_pred": "predicted",
    "y_score": "score",
    "y_prob": "score",
    "y_proba": "probabilities",
    "sample_weight": "weight",
    "pos_label": "positive_label",
    "random_state": "seed",
}


class Request(BaseModel):
    """A job's options."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @classmethod
    def parse(cls, options: Mapping[str, object]) -> Self:
        """Validate options from any door. `None` means that an option was not given."""
        try:
            return cls.model_validate(
                {k: v for k, v in options.items() if v is not None or k not in cls.model_fields}
            )
        except ValidationError as error:
            problems = error.errors(include_url=False)
        faults = [cls._fault(problem) for problem in problems]
        code = "unknown_option" if problems[0]["type"] == "extra_forbidden" else "invalid_option"
        raise InputError(code, faults[0].message, faults)

    @classmethod
    def _fault(cls, problem: Mapping[str, Any]) -> Fault:
        field = shorten(problem["loc"][0]) if problem["loc"] else None
        if field and problem["type"] == "extra_forbidden":
            hint = did_you_mean(_OTHER_TOOLS_NAMES.get(field, field), cls.model_fields)
            return Fault(field=field, message=f"There is no option {field!r}.{hint}")
        reason = problem["msg"].removeprefix("Value error, ")
        return Fault(field=field, message=f"{field}: {reason}." if field else f"{reason}.")


class TableRequest(Request):
    """The options of a job that reads a table."""

    table: TableSource | None = None
    """An object of columns, a list of records, or pandas' `{"columns", "data"}`."""
    missing_values: Names = ()
    """Further spellings of "missing", such as `?` or `-999`."""

    def wanted(self) -> Wanted:
        """The columns of `table` that this request could use."""
        return Wanted(everything=True)


class WeightedRequest(TableRequest):
    """The options of a job that weighs rows, and needs some values in each."""

    weight: Column | None = None
    """Sampling weights. Their scale changes only sums; 0 deletes the row."""
    count: Column | None = None
    """How many times each row occurred, as if repeated."""
    missing: Literal["refuse", "drop"] = "refuse"
    """What to do with rows that lack a needed value."""
