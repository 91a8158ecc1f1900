"""The files that a folder or a glob stands for, and the columns that their folders' names give."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from scorecards.contract.errors import Fault, InputError, UnreadableError

AnyPath = str | os.PathLike[str]

_CHECKSUMS = (".crc", ".md5", ".sha1", ".sha256", ".sha512")
# Such a folder also holds the files of rows that were since changed or deleted.
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_MAX_SHOWN_PATH = 200


def names_files(path: str) -> bool:
    return os.path.lexists(path) or glob.escape(path) != path


def files_of(option: str, paths: Iterable[AnyPath]) -> list[Path]:
    """In the order given. Within a folder or a glob, `part-2` comes before `part-10`."""
    files: dict[Path, Path] = {}
    for given in paths:
        with reading(option, given):
            found = sorted(_expanded(Path(given).expanduser()), key=_natural_order)
            if not found:
                raise ValueError("it stands for no file of data")
            for file in found:
                if (resolved := file.resolve()) in files:
                    raise ValueError(f"the rows of {str(file)!r} would count twice")
                files[resolved] = file
    return list(files.values())


def partitions(files: Sequence[Path]) -> list[dict[str, str | None]]:
    """For each file, the values of its `key=value` folders."""
    folders = [file.absolute().parent for file in files]
    root = Path(os.path.commonpath(folders))
    while "=" in root.name:
        root = root.parent
    found = []
    for folder in folders:
        pairs = (name.split("=", 1) for name in folder.relative_to(root).parts if "=" in name)
        found.append({unquote(k): None if v == _NO_VALUE else unquote(v) for k, v in pairs})
    return found


@contextmanager
def reading(option: str, path: AnyPath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise unreadable(option, path, getattr(error, "strerror", None) or error) from None


def unreadable(option: str, path: AnyPath, cause: object) -> UnreadableError:
    shown = os.fspath(path)[:_MAX_SHOWN_PATH]
    detail = f"{option}: {shown!r} cannot be read: {cause}. Check the path."
    return UnreadableError("unreadable_file", detail, [Fault(field=option, message=detail)])


def _expanded(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from _files_in(path)
    elif path.exists() or not names_files(str(path)):
        yield path
    else:
        # `**` matches a folder and also the files in it.
        found = set(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        fixed = next(n for n, name in enumerate(path.parts) if glob.escape(name) != name)
        _refuse_table_logs(Path(*path.parts[:fixed]))
        data = (each for each in found if all(map(_is_data, each.parts[fixed:])))
        yield from {file for each in data for file in _expanded(each)}


def _files_in(folder: Path) -> Iterator[Path]:
    _refuse_table_logs(folder)
    for entry in folder.iterdir():
        if _is_data(entry.name):
            yield from _files_in(entry) if entry.is_dir() else [entry]


def _is_data(name: str) -> bool:
    """As Spark has it: `_SUCCESS` is not, but a folder `_day=1` is."""
    marker = name.startswith("_") and "=" not in name
    return not (marker or name.startswith(".") or name.endswith(_CHECKSUMS))


def _refuse_table_logs(folder: Path) -> None:
    for log, kind in _TABLE_LOGS.items():
        if (folder / log).is_dir():
            raise ValueError(
                f"it is a {kind} table, whose files may hold deleted rows. Read it with a "
                f"{kind} reader and give the frame, or export it"
            )


def _natural_order(path: Path) -> list[str | int]:
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
