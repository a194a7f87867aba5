"""Taking a folder for results, so that no two runs share one and none overwrites another."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from paclab.errors import PaclabError
from paclab.files import DRAFTS

LOCK_FILE = ".lock"
SYSTEM_FILES = ("thumbs.db", "desktop.ini", "icon\r")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out. The system frees the lock if this process dies."""
    if folder.is_file():
        raise PaclabError(f"{folder} is a file, but a run needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise PaclabError(f"another run is using {folder}; choose another --out") from None
    with lock:
        yield


@contextmanager
def claimed(folder: Path | None, overwrite: bool) -> Iterator[None]:
    """Lock the folder, if one is given. Without `overwrite` it must be new or empty."""
    if folder is None:
        yield
        return
    if holds_files(folder) and not overwrite:
        raise PaclabError(f"{folder} is not empty: choose another --out, or add --overwrite")
    with locked(folder):
        yield


def holds_files(folder: Path) -> bool:
    """Whether a folder holds more than hidden files, a killed run's or the system's own."""
    names = (path.name.lower() for path in folder.iterdir()) if folder.is_dir() else ()
    return any(not name.startswith(".") and name not in SYSTEM_FILES for name in names)


def remove_drafts(folder: Path) -> None:
    """Delete the half-written files of a killed run. The caller must hold the lock."""
    for draft in folder.glob(DRAFTS):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
