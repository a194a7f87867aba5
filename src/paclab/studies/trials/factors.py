"""The keys that a study may vary, and how their values are written."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from paclab.runs.request import RunRequest
from paclab.runs.sides import GHOSTS

TABLES = ("settings", "rules")
PLAIN = (str, int, float, bool, os.PathLike, type(None))


class TrialRequest(RunRequest):
    """The keys of `train --config`, or an `agent` that plays without training."""

    agent: Any = None
    kind: Any = None
    """The user's class that `agent` is of, if it is a file of one."""
    files: list[str] = []
    """Patterns of files that the user's code reads, if it does not spell their names out."""


RUN_KEYS = tuple(key for key in TrialRequest.model_fields if key not in (*TABLES, "seed"))


def flattened(factors: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Factors, with the entries of the tables `settings`, `rules` and `ghosts` as dotted keys."""
    for key, value in factors.items():
        if (key in TABLES or f"{key}." == GHOSTS) and isinstance(value, Mapping):
            entries = flattened(value) if key in TABLES else value.items()
            yield from ((f"{key}.{name}", inner) for name, inner in entries)
        else:
            yield key, value


def short_name(factor: str) -> str:
    table, _, name = str(factor).partition(".")
    return name if name and table in TABLES else factor


def label(values: Mapping[str, Any]) -> str:
    """Values in words: `thesis-1, discount=0.9`."""
    return ", ".join(
        value if key == "variant" else f"{key}={spelt(value)}" for key, value in values.items()
    )


def spelt(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelt, value))}]"
    if isinstance(value, Mapping):
        return f"{{{label(value)}}}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, PLAIN):
        return str(value)
    return str(getattr(value, "__name__", None) or getattr(value, "name", value))


def shown(value: Any) -> Any:
    """A value fit for JSON: a Python object goes by its name."""
    if isinstance(value, list | tuple):
        return list(map(shown, value))
    return value if isinstance(value, str | int | float | None) else spelt(value)
