"""The first checks of a stored tree or profile: its version, its fields and their types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from scorecards.contract.errors import InputError, bad_option, listing, shorten
from scorecards.contract.results.base import Record

RecordT = TypeVar("RecordT", bound=Record)

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class StoredFormat(Generic[RecordT]):
    record: type[RecordT]
    version: int
    """The newest. Every earlier one is read too."""
    name: str
    """What messages and error codes call it."""
    option: str
    """The option that carries it."""

    def read(self, stored: Mapping[str, Any]) -> RecordT:
        versions = range(1, self.version + 1)
        if stored.get("format") not in versions or stored["format"] is True:
            found = f"format {listing([stored['format']])}" if "format" in stored else "no format"
            known = " or ".join(map(str, versions))
            detail = (
                f"The {self.name} has {found}, and this release reads format version "
                f"{known}. Send the `{self.name}` of an earlier answer, or make it again."
            )
            raise bad_option(self.option, detail, "unknown_format")
        # Strictly, or `true` would pass for a threshold of 1, and a misspelt field for an absent
        # one. Only from JSON does a strict pydantic build dataclasses.
        try:
            record: RecordT = _adapter(self.record).validate_json(
                to_json(stored), strict=True, extra="forbid"
            )
        except PydanticSerializationError:
            raise self.invalid("it holds something that JSON cannot") from None
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
            place = shorten(".".join(map(str, first["loc"]))) or "its JSON"
            is_unknown = first["type"] == "unexpected_keyword_argument"
            raise self.invalid(
                f"{place}: {'No such field' if is_unknown else first['msg']}"
            ) from None
        return record

    def invalid(self, problem: str) -> InputError:
        detail = f"The {self.name} is not valid: {problem}. Send it as it was returned."
        return bad_option(self.option, detail, f"invalid_{self.name}")
