"""The kinds of value that compiled code handles, and how two of them are joined into one."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from paclab.mazes.directions import Action

Word = int | str
"""A constant, or the name of an instruction's result. A float is held as its bits."""
WORD_BYTES = 8


class Unsupported(Exception):
    """Code that cannot be compiled. The message says why, and what to write instead."""


class Kind:
    size = 0
    """In words."""
    family: Any
    """Two kinds of one family are joined into one kind, and others into a `Union`."""


class Value(NamedTuple):
    kind: Any
    words: tuple[Word, ...] = ()


class Scalar(Kind):
    size = 1

    def __init__(self, cls: type, family: str) -> None:
        self.cls, self.family = cls, family


BOOL, INT, FLOAT = (Scalar(cls, "number") for cls in (bool, int, float))
ACTION = Scalar(Action, "action")
NUMBERS = INT.family, ACTION.family
STR = Scalar(str, "str")
"""A string that was there before the code ran, held as its hash."""
TEXT = Scalar(str, "text")
"""A string that the code makes: the address of how Python can make it, should it be shown."""
SCALARS = {bool: BOOL, Action: ACTION, int: INT, float: FLOAT, str: STR}


class Literal(Kind):
    """A value that is known while compiling: None, a constant number, a function, a module."""

    def __init__(self, value: Any) -> None:
        self.value, self.cls = value, type(value)
        self.scalar = SCALARS.get(self.cls)
        self._key: Any = (self.cls, value if isinstance(value, Hashable) else id(value))
        self.family = self._key
        if self.scalar:  # by its spelling, which tells -0.0 from 0.0 and makes NaN equal itself
            self._key, self.family = (self.cls, repr(value)), self.scalar.family

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def literal(value: Any) -> Value:
    return Value(Literal(value))


NONE, TRUE, FALSE = literal(None), literal(True), literal(False)
UNSET = literal(type("Unset", (), {})())
"""Of a variable or an attribute that has no value yet."""


class Tuple(Kind):
    """A fixed row of values: a tuple, a named tuple, or by its `cls` a closure or the like."""

    def __init__(self, items: tuple[Any, ...], cls: Any = tuple) -> None:
        self.items, self.cls = items, cls
        self.size, self.family = sum(item.size for item in items), (cls, len(items))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tuple) and (self.cls, self.items) == (other.cls, other.items)


class Union(Kind):
    """The first word says which of the options the others hold."""

    def __init__(self, options: tuple[Any, ...]) -> None:
        self.options, self.size = options, 1 + max(option.size for option in options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Union) and self.options == other.options


class Object(Kind):
    """The address of an instance. All that may meet in one variable come to share their fields."""

    size = 1

    def __init__(self, cls: type, samples: dict[int, Any] | None = None) -> None:
        self.cls = self.family = cls
        self.fields: dict[str, Any] = {}
        self.samples = samples or {}
        """The constants among them, by `id`."""
        self.sampled: dict[str, int] = {}
        """For each field, how many of the samples its kind allows for."""
        self.is_made = samples is None
        """Whether compiled code makes any of them. If not, none ever changes."""
        self._merged_into: Object | None = None

    @property
    def root(self) -> "Object":
        """The one that holds the fields."""
        return self._merged_into.root if self._merged_into else self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self.root is other.root


@dataclass(frozen=True)
class Record(Kind):
    """The address of one of the engine's records."""

    dtype: Any
    size = 1
    cls = np.void

    @property
    def family(self) -> Hashable:
        return self


@dataclass(frozen=True)
class Row(Kind):
    """The address and the length of a NumPy array, or of an array in a record."""

    dtype: np.dtype
    """Of one item, which may be an array again."""
    writable: bool = True
    size = 2
    cls = np.ndarray

    @property
    def family(self) -> Hashable:
        return self


class Joiner:
    def __init__(self) -> None:
        self.changed = False
        """Whether a kind has widened, so that the code that was made before is wrong."""

    def widen(self, kinds: dict[Any, Any], key: Any, kind: Any, was_read: bool = True) -> Any:
        """Let a place that outlasts a pass hold this kind too. Returns what it can now hold."""
        if key not in kinds:
            kinds[key] = kind
            self.changed |= was_read
        elif kinds[key] != kind and (wider := self.join(kinds[key], kind)) != kinds[key]:
            kinds[key], self.changed = self.join(kinds[key], wider), True
        return kinds[key]

    def join(self, one: Any, other: Any) -> Any:
        if one is other or one == other:
            return one
        joined = {option.family: option for option in options(one)}
        for option in options(other):
            known = joined.get(option.family)
            joined[option.family] = option if known is None else self._join_kin(known, option)
        return Union(tuple(joined.values())) if len(joined) > 1 else joined.popitem()[1]

    def _join_kin(self, one: Any, other: Any) -> Any:
        if one == other:
            return one
        if isinstance(one, Tuple):
            return Tuple(tuple(map(self.join, one.items, other.items)), one.cls)
        if isinstance(one, Object):
            self._merge(one.root, other.root)
            return one
        one, other = scalar_of(one), scalar_of(other)
        return one if one is other else FLOAT if FLOAT in (one, other) else INT

    def _merge(self, kept: Object, other: Object) -> None:
        other._merged_into, self.changed = kept, True
        kept.samples |= other.samples
        kept.is_made |= other.is_made
        for name, kind in list(other.fields.items()):
            self.widen(kept.root.fields, name, kind)


def options(kind: Any) -> tuple[Any, ...]:
    return kind.options if isinstance(kind, Union) else (kind,)


def scalar_of(kind: Any) -> Any:
    """The kind of number or string that it is, or None."""
    return kind if isinstance(kind, Scalar) else getattr(kind, "scalar", None)


def varying(kind: Any) -> Any:
    """With any number in place of each constant one: what a loop would soon make of it."""
    if isinstance(kind, Tuple):
        return Tuple(tuple(map(varying, kind.items)), kind.cls)
    if isinstance(kind, Union):
        return Union(tuple(map(varying, kind.options)))
    return scalar_of(kind) if kind.family in NUMBERS else kind


def within(kind: Any) -> Iterator[Any]:
    """It, and all the kinds that its own words hold."""
    yield kind
    for part in getattr(kind, "items", None) or getattr(kind, "options", ()):
        yield from within(part)


def holds_address(kind: Any) -> bool:
    return any(part is TEXT or isinstance(part, Object | Record | Row) for part in within(kind))


def packed(values: Any, cls: Any = tuple) -> Value:
    words = tuple(word for value in values for word in value.words)
    return Value(Tuple(tuple(value.kind for value in values), cls), words)


def unpacked(value: Value) -> list[Value]:
    values, start = [], 0
    for kind in value.kind.items:
        values.append(Value(kind, value.words[start : start + kind.size]))
        start += kind.size
    return values


def option_of(value: Value, option: Any) -> Value:
    """What a `Union` holds, given that it is this option."""
    return Value(option, value.words[1 : 1 + option.size])
