"""A `multipart/form-data` body, split in memory: the file system may be read-only."""

import math
from io import BytesIO
from typing import cast

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

from scorecards.contract.errors import LimitError, UnreadableError
from scorecards.tables import Document

_MAX_PARTS = 10_000


def split_parts(body: bytes, content_type: str) -> list[tuple[str, Document]]:
    """Each part's name and content, in order."""
    parts: list[tuple[str, Document]] = []
    ended: list[bool] = []

    def keep(part: Field | File, data: bytes) -> None:
        if len(parts) == _MAX_PARTS:
            detail = f"The body has over {_MAX_PARTS:,} parts. Send the options as one JSON part."
            raise LimitError("limit_exceeded", detail)
        name = (part.field_name or b"").decode(errors="replace")
        parts.append((name, Document(data, part.content_type)))

    def keep_file(part: File) -> None:
        keep(part, cast(BytesIO, part.file_object).getvalue())  # Unlike `read`, it does not copy.

    try:
        FormParser(
            "multipart/form-data",
            on_field=lambda part: keep(part, part.value or b""),
            on_file=keep_file,
            on_end=lambda: ended.append(True),
            boundary=parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": math.inf},
        ).write(body)
    except (FormParserError, ValueError):
        ended.clear()
    if not ended:
        raise UnreadableError(
            "unreadable_multipart",
            "The multipart body is damaged or cut short, or its boundary is not the one in "
            "Content-Type. Let the HTTP client write that header, as `curl -F table=@FILE` does.",
        )
    return parts
