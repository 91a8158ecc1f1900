"""The HTTP entry point."""

from scorecards.api.server import serve

__all__ = ["serve"]
