"""What can go wrong, in words that suit every entry point."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from zlib import crc32

MAX_FAULTS = 20
MOST_NAMES_SHOWN = 40
_MAX_SHOWN_CHARACTERS = 60


@dataclass(frozen=True, kw_only=True)
class Fault:
    """One place in the input that is at fault."""

    message: str
    field: str | None = None
    """The option at fault, or the one that names the column."""
    column: str | None = None
    row: int | None = None
    """The row of data, counted from 1."""
    line: int | None = None
    """The line of a text file, counted from 1."""
    value: str | None = None
    """The value found there, shortened."""


class ScorecardsError(Exception):
    """The root of every error: a stable `code`, a `detail` that says what to change, the places."""

    def __init__(self, code: str, detail: str, errors: Iterable[Fault] = ()) -> None:
        self.code = code
        self.detail = detail
        self.errors = tuple(islice(errors, MAX_FAULTS))
        super().__init__(code, detail, self.errors)

    def __str__(self) -> str:
        return self.detail


class InputError(ScorecardsError, ValueError):
    """The input is wrong, and sending it again will not help."""


class UnreadableError(InputError):
    """The bytes are not a valid document of their format."""


class UnsupportedFormatError(InputError):
    """The input is in a format that is not read."""


class LimitError(InputError):
    """The input is past a limit of the server."""


class ServiceError(ScorecardsError):
    """The service could not be reached, or would not take the request."""


def bad_option(field: str, detail: str, code: str = "invalid_option") -> InputError:
    """The error for an option that is at fault as a whole."""
    return InputError(code, detail, [Fault(field=field, message=detail)])


def located(error: InputError, place: str) -> InputError:
    """The same error, saying first where it arose."""
    return type(error)(error.code, f"{place}: {error.detail}", error.errors)


def shorten(value: object, most: int = _MAX_SHOWN_CHARACTERS) -> str:
    """A caller's value, cut to a length that is safe to echo.

    A checksum takes the place of the middle, so that values that differ only there stay different.
    """
    # Python refuses to spell a whole number of over 4,300 digits.
    text = "a huge number" if isinstance(value, int) and value.bit_length() > 4096 else str(value)
    if len(text) <= most:
        return text
    middle = f"…[{crc32(text.encode(errors='surrogatepass')):08x}]…"
    kept = (most - len(middle)) // 2
    return f"{text[:kept]}{middle}{text[-kept:]}"


def listing(values: Iterable[object], most: int = 10) -> str:
    """The first few values, for a message."""
    first = [
        repr(shorten(v)) if isinstance(v, str) else shorten(v) for v in islice(values, most + 1)
    ]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known name; or nothing."""
    nearest = get_close_matches(shorten(name).lower(), [shorten(each) for each in known], n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
