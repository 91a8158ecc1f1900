"""How long work learns that it should stop: its caller has gone, or its time is up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_should_stop: ContextVar[Callable[[], bool]] = ContextVar("should_stop", default=lambda: False)


class Stopped(BaseException):
    """Not an `Exception`, so that no handler on the way out mistakes it for bad input."""


def checkpoint() -> None:
    """Call this in every loop that can run for a second. In process it does nothing.

    A thread that helps with the work must run in a copy of the context: `copy_context().run`.
    """
    if _should_stop.get()():
        raise Stopped


@contextmanager
def stopping_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Within the block, a checkpoint raises `Stopped` if `condition` holds."""
    token = _should_stop.set(condition)
    try:
        yield
    finally:
        _should_stop.reset(token)
