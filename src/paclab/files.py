"""Reading what users typed, and writing files that are either whole or absent."""

import csv
import io
import json
import os
import re
import tomllib
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from paclab.errors import PaclabError

PathLike = str | os.PathLike[str]

MEGABYTE = 1_000_000
DRAFTS = ".*.tmp"
"""The names under which `atomic_write` writes, which a killed process leaves behind."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_NAME_IN_CODE = re.compile(r"(?<=\.py):[^/\\]*$", re.IGNORECASE)

_drafts: set[Path] = set()


@contextmanager
def atomic_write(path: PathLike, durable: bool = True) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only once it is complete.

    If `durable`, it is also on the disk by then, and so survives a power cut.
    """
    path = Path(path)
    if path.exists() and not path.is_file():  # a pipe or a device must never be replaced
        with path.open("wb") as file:
            yield file
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    target = Path(os.path.realpath(path))  # nor must a link
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    _drafts.add(draft)
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        _discard(draft)


def discard_drafts() -> None:
    """Remove what `atomic_write` is still writing, before this process is ended by force."""
    for draft in list(_drafts):
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


def write_bytes(path: PathLike, content: bytes, durable: bool = True) -> None:
    with atomic_write(path, durable) as file:
        file.write(content)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table. Text that a spreadsheet would run as a formula is marked as text."""
    with atomic_write(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        writer = csv.writer(text)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)
        text.detach()


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def names_code(source: Any) -> bool:
    """Whether it is FILE.py or FILE.py:NAME."""
    return isinstance(source, str | os.PathLike) and path_in(source).name.lower().endswith(".py")


def path_in(source: PathLike) -> Path:
    """The FILE.py of FILE.py:NAME. Any other path is itself."""
    return Path(_NAME_IN_CODE.sub("", os.fspath(source)))


def beside(folder: Path, name: Any) -> Any:
    """The file, folder or FILE.py:NAME in `folder`, if that is what `name` is; else `name`."""
    if isinstance(name, list):
        return [beside(folder, one) for one in name]
    if not isinstance(name, str) or not name.strip() or "\n" in name:
        return name
    if not os.path.exists(folder / path_in(name)):  # noqa: PTH110 - it takes names that are too long
        return name
    # A bare name might be taken for a built-in one.
    return os.path.join(folder, name)  # noqa: PTH118


def check_file(path: PathLike, what: str, limit: int) -> Path:
    """The path, if it is a file of at most `limit` bytes."""
    path = Path(path)
    if not path.is_file():
        raise PaclabError(f"{path}: no such {what}")
    if path.stat().st_size > limit:
        raise PaclabError(f"{path}: too large for a {what} (the limit is {limit / MEGABYTE:g} MB)")
    return path


def read_text(path: PathLike, what: str, limit: int = MEGABYTE) -> str:
    try:
        return check_file(path, what, limit).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise PaclabError(f"{path}: this {what} is not UTF-8 text; save it as UTF-8") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, "TOML file")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PaclabError(f"{path}: not valid TOML: {error}") from None


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the file's name before any complaint about what it holds."""
    try:
        yield
    except PaclabError as error:
        raise PaclabError(f"{source}: {error}") from None
