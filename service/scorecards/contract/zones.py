"""Time zones, by their IANA names.

They come from the `tzdata` package and never from the system, so that every machine knows the same
names and rules, and a slim container knows any at all.
"""

from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from scorecards.contract.errors import shorten

UTC = "UTC"


def zone_name(given: str) -> str:
    """The name as the database spells it. All the names of UTC become one."""
    wanted = given.strip().lower().replace(" ", "_")
    if wanted == "utc":
        return UTC
    if (name := _names().get(wanted)) is None:
        by_city = {key.rpartition("/")[2]: name for key, name in _names().items() if "/" in key}
        near = get_close_matches(shorten(wanted).rpartition("/")[2], by_city, n=1, cutoff=0.8)
        example = by_city[near[0]] if near and wanted[-1].isalpha() else "Europe/Paris"
        raise ValueError(
            f"no time zone is called {shorten(given)!r}. Give an IANA name, such as {example}"
        )
    fixed_offset = rules_of(name).utcoffset(None)
    return name if fixed_offset is None or fixed_offset else UTC


@cache
def rules_of(name: str) -> ZoneInfo:
    with files("tzdata").joinpath("zoneinfo", *name.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file, name)


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text().split()}
