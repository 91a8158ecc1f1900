"""Pydantic's complaints in plain words, short whatever the caller sent."""

from collections.abc import Mapping, Sized
from typing import Any

from scorecards.contract.errors import Fault, did_you_mean, shorten

_NUMBER = "must be a number"
_WHOLE = "must be a whole number"
_BOOLEAN = "must be true or false"
_LIST = "must be a list"
_TEXT = "must be text"
_RULES = {
    "bool_type": _BOOLEAN,
    "bool_parsing": _BOOLEAN,
    "float_type": _NUMBER,
    "float_parsing": _NUMBER,
    "finite_number": "must be a finite number",
    "int_type": _WHOLE,
    "int_parsing": _WHOLE,
    "int_from_float": _WHOLE,
    "int_parsing_size": "must be a smaller number",
    "greater_than": "must be over {gt:,.16g}",
    "greater_than_equal": "must be at least {ge:,.16g}",
    "less_than": "must be under {lt:,.16g}",
    "less_than_equal": "must be at most {le:,.16g}",
    "literal_error": "must be {expected}",
    "string_type": _TEXT,
    "string_too_long": "must be at most {max_length:,} characters long",
    "string_unicode": "must be valid Unicode text",
    "list_type": _LIST,
    "tuple_type": _LIST,
    "dict_type": "must be an object",
    "too_short": "must hold at least {min_length}",
    "too_long": "must hold at most {max_length:,}",
}


def fault(problem: Mapping[str, Any]) -> Fault:
    """One entry of `ValidationError.errors()`, as a sentence that says what to change."""
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return Fault(message=f"{reason}.")
    field, *inner = problem["loc"]
    if problem["type"] == "missing" and not inner:
        return Fault(field=field, message=f"{field} is required.")
    place = f"{field} (item {inner[0] + 1})" if inner and isinstance(inner[0], int) else field
    given = problem["input"]
    value = _described(given)
    if rule := _RULES.get(problem["type"]):
        context = problem.get("ctx", {})
        message = f"{place} {rule.format(**context)}, not {value}."
        if problem["type"] == "literal_error" and isinstance(given, str):
            message += did_you_mean(given, context["expected"].split("'")[1::2])
    elif isinstance(given, Mapping | list) and not inner and not reason.startswith("give "):
        # The option may well be an object or a list: the fault is inside it.
        message = f"In {place}, {reason}."
    else:
        message = f"{place} cannot be {value}: {reason}."
    return Fault(field=field, message=message, value=value.strip("'"))


def _described(value: object) -> str:
    """A value by its first characters or by its kind: it may be a million items long."""
    if isinstance(value, str):
        return repr(shorten(value))
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) and abs(value) >= 10**40:
        return "a number of over 40 digits"
    if isinstance(value, Mapping):
        return "an object"
    if isinstance(value, list | tuple):
        return f"a list of {len(value):,}"
    return f"a value of type {type(value).__name__}" if isinstance(value, Sized) else shorten(value)
