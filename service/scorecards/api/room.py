"""Memory for bodies that have no place in a lane."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scorecards.api.problems import BusyError


class Room:
    def __init__(self, size: int) -> None:
        self._free = size

    @contextmanager
    def share(self) -> Iterator[Callable[[int], None]]:
        """Gives a function that grows the share to a size, or refuses if there is no room."""
        held = 0

        def grow_to(size: int) -> None:
            nonlocal held
            growth = max(size - held, 0)
            if growth > self._free:
                raise BusyError.because("too many uploads are under way")
            self._free -= growth
            held += growth

        try:
            yield grow_to
        finally:
            self._free += held
