"""Compiled code on disk: one file for each digest, so nothing is stale and nothing is shared."""

import functools
import os
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

from paclab.files import write_bytes

CACHE_LIFE_SECONDS = 30 * 24 * 3600
SUFFIX = ".nbc"


def read(key: str) -> Any:
    """What was stored under a key; None if nothing was, or if it is damaged."""
    path = _folder() / f"{key}{SUFFIX}"
    try:
        stored = pickle.loads(path.read_bytes())
    except Exception:  # unpickling can raise anything, and compiling again mends all of it
        return None
    with suppress(OSError):
        os.utime(path)
    return stored


def write(key: str, content: bytes) -> None:
    with suppress(OSError):  # a full or read-only disk only means compiling again next time
        _forget_unused()
        write_bytes(_folder() / f"{key}{SUFFIX}", content, durable=False)


@functools.cache
def _folder() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_path()) / "paclab"


@functools.cache
def _forget_unused() -> None:
    for path in _folder().glob(f"*{SUFFIX}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > CACHE_LIFE_SECONDS:
                path.unlink()
