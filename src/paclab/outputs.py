"""The one rule for what paclab writes: nothing of the user's is replaced without `overwrite`.

Writing the same bytes again is no conflict. In a folder of results, nor is replacing a file that is
still as paclab wrote it.
"""

import filecmp
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp

from paclab.errors import PaclabError
from paclab.files import PathLike, write_bytes, write_json

MANIFEST = ".written.json"
"""In a folder of results: a digest of each file that paclab put there."""
MAX_STEM = 40


class Occupied(PaclabError):
    """Something else is where an output was to go."""

    def __init__(self, message: str = "", *, paths: Iterable[PathLike] = ()) -> None:
        names = ", ".join(map(str, paths))
        super().__init__(
            message
            or f"{names}: already exists with other content, and was left as it is. Choose another "
            f"name, or replace it with --overwrite (overwrite=True)"
        )


def check_writable(path: PathLike) -> None:
    """Find out now, and not after the work, whether a file can be written there."""
    path = Path(path)
    if path.is_dir():
        raise PaclabError(f"{path} is a folder: name a file")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()


def check_free(path: PathLike, overwrite: bool) -> None:
    """As `check_writable`, for work that never gives the same bytes twice."""
    check_writable(path)
    if not overwrite and _holds_data(Path(path)):
        raise Occupied(paths=[path])


@contextmanager
def output(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Where to write, with the functions of `files`, what is to become the file `path`."""
    path = Path(path)
    check_writable(path)
    if overwrite or not _holds_data(path):
        yield path
        return
    with TemporaryDirectory() as folder:
        draft = Path(folder) / path.name
        yield draft
        if not filecmp.cmp(draft, path, shallow=False):
            raise Occupied(paths=[path])


@contextmanager
def output_folder(
    folder: PathLike, overwrite: bool = False, unrecorded: Iterable[str] = ()
) -> Iterator[Path]:
    """An empty folder whose files, once all are written, become the results in `folder`.

    Earlier results that are not among them are removed, unless the user has changed them. A folder
    from paclab 0.1 has no manifest; there, the patterns `unrecorded` match paclab's own files.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    draft = Path(mkdtemp(prefix=".", suffix=".tmp", dir=folder))
    try:
        yield draft
        _publish(draft, folder, overwrite, _unchanged(folder, unrecorded))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def add_file(folder: PathLike, stem: str, suffix: str, content: bytes) -> Path:
    """Write a file whose name paclab chooses: numbered, if that name holds something else."""
    for name in numbered(stem):
        path = Path(folder, name + suffix)
        if not path.exists():
            write_bytes(path, content)
        if path.is_file() and path.read_bytes() == content:
            return path
    raise AssertionError("the names never end")


def numbered(name: str) -> Iterator[str]:
    """The name, and then name-2, name-3 and so on without end."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def file_stem(name: str) -> str:
    """An agent's name as part of a file's."""
    return re.sub(r"\W+", "-", Path(name).name).strip("-")[:MAX_STEM] or "bot"


def _publish(draft: Path, folder: Path, overwrite: bool, replaceable: dict[str, str]) -> None:
    new = {name: _digest(draft / name) for name in _names(draft, "**/*")}
    kept = [
        name
        for name in new
        if not (overwrite or name in replaceable)
        and _holds_data(folder / name)
        and _digest(folder / name) != new[name]
    ]
    # Both versions are recorded first, so that being killed midway makes no file look edited.
    record = {name: [digest] for name, digest in new.items()}
    both = {name: [*record.get(name, ()), digest] for name, digest in replaceable.items()}
    write_json(folder / MANIFEST, record | both)
    for name in new.keys() - kept:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    for name in replaceable.keys() - new.keys():
        (folder / name).unlink()
        with suppress(OSError):
            os.removedirs((folder / name).parent)  # stops at the first that holds anything
    write_json(folder / MANIFEST, record)
    if kept:
        raise Occupied(paths=[folder / name for name in kept])


def _unchanged(folder: Path, unrecorded: Iterable[str]) -> dict[str, str]:
    """The files that are still as paclab wrote them, with their digests."""
    if not (folder / MANIFEST).exists():
        names = [name for pattern in unrecorded for name in _names(folder, pattern)]
        return {name: _digest(folder / name) for name in names}
    try:
        record = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (ValueError, TypeError):
        return {}
    found = {name: _digest(folder / name) for name in _names(folder, "**/*") if name in record}
    return {name: digest for name, digest in found.items() if digest in str(record[name])}


def _names(folder: Path, pattern: str) -> list[str]:
    paths = (path.relative_to(folder) for path in sorted(folder.glob(pattern)) if path.is_file())
    return [path.as_posix() for path in paths if not path.parts[0].startswith(".")]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holds_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
