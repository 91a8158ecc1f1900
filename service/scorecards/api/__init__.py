"""The HTTP door."""

from scorecards.api.server import serve

__all__ = ["serve"]
