"""gzip and zstd, expanded no further than the limit."""

import gzip
import io
import sys
import zlib

from scorecards.contract.errors import UnreadableError
from scorecards.contract.limits import Limits
from scorecards.tables.formats.budget import ByteBudget

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_BLOCK_BYTES = 2**20


def decompress(data: bytes, limits: Limits) -> bytes:
    """The content of gzip or zstd data; any other data as it is."""
    stream: io.BufferedIOBase
    if data.startswith(b"\x1f\x8b"):
        name, stream = "gzip", gzip.GzipFile(fileobj=io.BytesIO(data))
    elif data.startswith(b"\x28\xb5\x2f\xfd") or data[1:4] == b"\x2a\x4d\x18":  # Or skippable.
        name, stream = "zstd", zstd.ZstdFile(io.BytesIO(data))
    else:
        return data
    content, budget = io.BytesIO(), ByteBudget(limits)
    try:
        with stream:
            while block := stream.read(_BLOCK_BYTES):
                budget.spend(len(block))
                content.write(block)
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        detail = f"The {name} data is damaged or cut short ({error}). Compress and send it again."
        raise UnreadableError("invalid_compression", detail) from None
    return content.getvalue()
