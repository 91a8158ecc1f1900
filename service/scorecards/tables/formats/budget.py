"""What a small file may grow to when it is decoded."""

from scorecards.contract.limits import Limits

MAX_DEPTH = 64

# A page, batch or field takes time and memory even when it is empty. Ordinary files have few.
_FREE_PARTS = 20_000
_BYTES_A_PART = 4096


class ByteBudget:
    """A running total of decoded bytes, which is held to the limit on a body."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._bytes = self._parts = 0

    def spend(self, size: int) -> None:
        self._bytes += size
        remedy = "Send the rows in shards, and merge them."
        self.limits.enforce(
            "max_body_bytes", self._bytes, "bytes or more, once decompressed,", remedy
        )

    def spend_on_parts(self, parts: int) -> None:
        self._parts += parts
        cost = (self._parts - _FREE_PARTS) * _BYTES_A_PART
        remedy = "Write the file with larger batches, row groups or pages."
        self.limits.enforce("max_body_bytes", cost, "bytes' worth of metadata", remedy)


def expect(condition: bool, otherwise: str) -> None:
    """Stop reading a binary file that is not as its format says."""
    if not condition:
        raise ValueError(otherwise)
