"""Which columns a request needs, so that readers and the client can leave the rest alone."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property


def folded(name: str) -> str:
    """A column name as it is compared when no name matches exactly."""
    return unicodedata.normalize("NFC", name.strip().casefold())


@dataclass(frozen=True, kw_only=True)
class Wanted:
    required: tuple[str, ...] = ()
    """Names that the header must hold."""
    optional: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    everything: bool = False

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(map(folded, self.required + self.optional))

    def covers(self, name: str) -> bool:
        """Whether the request could use the column of this name."""
        return (
            self.everything
            or folded(name) in self._names
            or folded(name).startswith(tuple(map(folded, self.prefixes)))
        )
