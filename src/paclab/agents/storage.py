"""The container for agents and checkpoints: safetensors arrays under a JSON header.

Opening one runs no code. Records are stored field by field, so files outlive changes of layout.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from paclab.errors import PaclabError
from paclab.files import MEGABYTE, PathLike, blaming, check_file, write_bytes
from paclab.version import __version__

FORMAT_VERSION = 2
"""Version 2 added the checksum. `Agent.upgraded` and `Learner.upgraded` take up older files."""
HEADER_KEY = "paclab"
MAX_BYTES = 1000 * MEGABYTE
ZEROED_BYTES = 256
"""No whole agent file of version 1 ends in this many zeros."""

Arrays = Mapping[str, np.ndarray]


def write_stored(path: PathLike, what: str, header: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a file of the kind `what`: "agent" or "checkpoint"."""
    stamp = {"format": what, "format_version": FORMAT_VERSION, "paclab_version": __version__}
    tensors = {key: np.array(field, order="C") for key, field in _fields(arrays)}
    header = stamp | dict(header)
    text = json.dumps(header | {"checksum": _checksum(header, tensors)})
    write_bytes(path, save(tensors, {HEADER_KEY: text}))


def read_stored(path: PathLike, what: str) -> tuple[dict[str, Any], Arrays]:
    path = check_file(path, f"{what} file", MAX_BYTES)
    with blaming(path):
        try:
            with safe_open(path, "numpy") as file:
                header = _parse_header((file.metadata() or {}).get(HEADER_KEY), what)
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except PaclabError:
            raise
        # The last three are NumPy's, for a type or a shape that safetensors allows and it does not.
        except (SafetensorError, RecursionError, ValueError, TypeError, AttributeError) as error:
            raise PaclabError(f"cut off, damaged or not a paclab {what} file ({error})") from None
        if not _is_whole(path, header, arrays):
            raise PaclabError("damaged: it is no longer as it was written")
    return header, arrays


def _is_whole(path: Path, header: dict[str, Any], arrays: Arrays) -> bool:
    if header["format_version"] > 1 or "checksum" in header:
        return header.pop("checksum", None) == _checksum(header, arrays)
    # Without a checksum, all that shows is the zeros that an interrupted copy leaves.
    return header["format"] != "agent" or any(path.read_bytes()[-ZEROED_BYTES:])


def _checksum(header: Mapping[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _parse_header(text: str | None, what: str) -> dict[str, Any]:
    header = None if text is None else json.loads(text)
    if not isinstance(header, dict):
        raise PaclabError(f"a safetensors file from another program, not a paclab {what} file")
    if header.get("format") != what:
        raise PaclabError(f"this is a paclab {header.get('format')} file, not a paclab {what} file")
    if header.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise PaclabError(
            f"its format version is {header.get('format_version')}, but paclab {__version__} "
            f"reads versions up to {FORMAT_VERSION}; upgrade paclab"
        )
    return header


def take(arrays: Arrays, name: str, dtype: DTypeLike, shape: tuple[int | None, ...]) -> np.ndarray:
    """A checked copy of a stored array. Its first length may be None, which stands for any."""
    lengths = [length for length in shape if length is not None]
    if len(lengths) < len(shape):
        first_key, _ = next(_fields({name: np.zeros(0, dtype)}))
        first = arrays.get(name, arrays.get(first_key))
        lengths.insert(0, len(first) if first is not None and first.shape and first.size else 0)
    array = np.zeros(lengths, dtype)
    fill(arrays, {name: array})
    return array


def fill(arrays: Arrays, targets: Arrays, *, may_grow: bool = False) -> set[str]:
    """Copy stored arrays into those of the same names, which must match in shape and type.

    With `may_grow`, a record may have gained fields since it was stored. They are set to zero, and
    their dotted names are returned.
    """
    stored, new_fields = dict(_fields(arrays)), set()
    records = {key.partition(".")[0] for key in stored} - stored.keys() if may_grow else set()
    for key, target in _fields(targets):
        source = stored.get(key)
        if source is None and key.partition(".")[0] in records:
            target[...] = 0
            new_fields.add(key)
            continue
        if source is None:
            raise PaclabError(f"the array {key!r} is missing")
        if (source.shape, source.dtype) != (target.shape, target.dtype):
            raise PaclabError(
                f"the array {key!r} is {source.dtype} {source.shape}, "
                f"but the settings call for {target.dtype} {target.shape}"
            )
        if not np.isfinite(source).all():
            raise PaclabError(f"the array {key!r} holds values that are NaN or infinite")
        target[...] = source
    return new_fields


def renamed(arrays: Arrays, names: Mapping[str, str]) -> Arrays:
    """For a migration: stored arrays, with some arrays or records under new names."""
    parts = {key: key.partition(".") for key in arrays}
    return {
        names.get(name, name) + dot + field: arrays[key]
        for key, (name, dot, field) in parts.items()
    }


def _fields(arrays: Arrays) -> Iterator[tuple[str, np.ndarray]]:
    """Views of the plain arrays within arrays of records, under dotted names."""
    for name, array in arrays.items():
        if array.dtype.names is None:
            yield name, array
        else:
            yield from _fields({f"{name}.{field}": array[field] for field in array.dtype.names})
