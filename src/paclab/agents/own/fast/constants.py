"""Python's values as words in memory, and back.

Globals, settings and the maze's tables are not part of the compiled code, so another value needs no
compiling. Values of one kind are handled together, a column at a time, as a maze has thousands.
"""

import ctypes
import functools
import inspect
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from types import ModuleType, UnionType
from typing import Any

import numpy as np

from paclab.agents.own.fast.kinds import (
    BOOL,
    FLOAT,
    INT,
    SCALARS,
    STR,
    TEXT,
    UNSET,
    WORD_BYTES,
    Joiner,
    Literal,
    Object,
    Row,
    Scalar,
    Tuple,
    Union,
    Unsupported,
    options,
    scalar_of,
    within,
)
from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.dictionaries import DefaultDict, Dict, FixedSet
from paclab.agents.own.fast.library.sequences import List, Series

MAX_TUPLE = 16
"""A longer tuple is held as a list is."""
MAX_SHOWN_DEPTH = 12
DICT_FIELDS, SERIES_FIELDS = ("_keys", "_values"), ("_size", "_block")
NUMPY_SCALARS: dict[type, type] = {np.bool_: bool, np.int64: int, np.float64: float}


class Misfit(Exception):
    """A value is not of the kind for which the code was compiled."""


def is_literal(thing: Any) -> bool:
    if isinstance(getattr(thing, "__self__", None), random.Random | np.random.RandomState):
        return True
    kinds = type(None), type(NotImplemented), type, ModuleType, UnionType, np.ufunc, bytes
    is_function = inspect.isroutine(thing) or hasattr(thing, "py_func")
    return isinstance(thing, kinds) or is_function or thing is UNSET.kind.value


class Layout:
    """Gives Python's containers the fields of the library's, and keeps what it has made."""

    def __init__(self) -> None:
        self._twins: dict[int, tuple[Any, Any]] = {}

    def twin(self, thing: Any) -> Any:
        if not isinstance(thing, list | tuple | dict | set | frozenset | range):
            return thing
        if id(thing) not in self._twins:
            self._twins[id(thing)] = thing, self._new_twin(thing)
        return self._twins[id(thing)][1]

    def _new_twin(self, thing: Any) -> Any:
        if isinstance(thing, defaultdict):
            return DefaultDict(thing.default_factory, thing.items())
        if isinstance(thing, dict):
            return Dict(thing.items())
        if isinstance(thing, set | frozenset):
            return FixedSet(thing)
        return (List if isinstance(thing, list) else Series).holding(thing)

    def kind_of(self, joiner: Joiner, things: Sequence[Any]) -> Any:
        """One kind for them all; None if there are none."""
        kinds: list[Any] = []
        for cls, group in _by_class(things).items():
            first = group[0]
            if cls in SCALARS:
                kinds.append(SCALARS[cls])
            elif issubclass(cls, tuple) and _are_alike(group):
                columns = zip(*group, strict=True)
                kinds.append(Tuple(tuple(self.kind_of(joiner, each) for each in columns), cls))
            elif issubclass(cls, np.ndarray):
                kinds += [_row_kind(array) for array in group]
            elif issubclass(cls, np.generic):
                raise Unsupported(
                    f"a {cls.__name__} rounds in its own way: make it a float or an int"
                )
            elif is_literal(first):
                kinds += map(Literal, {id(each): each for each in group}.values())
            else:
                twins = {id(twin): twin for twin in map(self.twin, group)}
                kinds.append(Object(type(self.twin(first)), twins))
        return functools.reduce(joiner.join, kinds) if kinds else None

    def field(self, joiner: Joiner, kind: Object, name: str) -> Any:
        """The kind of a field, allowing for what the constants have in it; None if it has none."""
        root = kind.root
        if root.sampled.get(name, 0) != len(root.samples):
            root.sampled[name] = len(root.samples)
            things = [each for sample in root.samples.values() for each in _in_field(sample, name)]
            if things:
                joiner.widen(root.fields, name, self.kind_of(joiner, things))
        return kind.root.fields.get(name)

    def reveal(self, joiner: Joiner, kind: Any, depth: int = MAX_SHOWN_DEPTH) -> None:
        """See that the containers in a value have all the fields that `decoded` reads."""
        for part in within(kind) if depth else ():
            if isinstance(part, Object) and issubclass(part.cls, Series | Dict | core.Block):
                names = DICT_FIELDS if issubclass(part.cls, Dict) else SERIES_FIELDS
                for name in (core.ITEM,) if part.cls is core.Block else names:
                    self.reveal(joiner, self.field(joiner, part, name), depth - 1)


class Encoder(Layout):
    """Keep it for as long as compiled code may read its words."""

    def __init__(self) -> None:
        super().__init__()
        self._addresses: dict[tuple[int, int], int] = {}
        self._memory: list[Any] = []

    def words(self, kind: Any, things: Sequence[Any]) -> np.ndarray:
        """A row for each thing."""
        rows = np.zeros((len(things), kind.size), np.int64)
        if isinstance(kind, Union):
            tags = np.array([self._tag(kind, thing) for thing in things], int)
            rows[:, 0] = tags
            for tag, option in enumerate(kind.options):
                chosen = np.flatnonzero(tags == tag).tolist()
                rows[chosen, 1 : 1 + option.size] = self.words(option, [things[n] for n in chosen])
        elif len(things):
            one_of_each = {(type(each), _length(each)): each for each in things}.values()
            examples = things if isinstance(kind, Literal | Row) else one_of_each
            if not all(self._fits(kind, thing) for thing in examples):
                raise Misfit
            self._fill(rows, kind, things)
        return rows

    def _fill(self, rows: np.ndarray, kind: Any, things: Sequence[Any]) -> None:
        if kind is STR:
            rows[:, 0] = list(map(core.hash_of_text, things))
        elif isinstance(kind, Scalar):
            rows[:, 0] = np.array(things, np.float64 if kind is FLOAT else np.int64).view(np.int64)
        elif isinstance(kind, Tuple):
            self._fill_columns(rows, kind.items, zip(*things, strict=True))
        elif isinstance(kind, Row):
            self._memory += (arrays := list(map(np.ascontiguousarray, things)))
            rows[:] = [(array.ctypes.data, len(array)) for array in arrays]
        elif isinstance(kind, Object):
            rows[:, 0] = self._objects(kind.root, list(map(self.twin, things)))

    def _fill_columns(self, rows: np.ndarray, kinds: Any, columns: Any) -> None:
        start = 0
        for kind, column in zip(kinds, columns, strict=True):
            rows[:, start : start + kind.size] = self.words(kind, column)
            start += kind.size

    def _objects(self, kind: Object, things: list[Any]) -> list[int]:
        distinct = {id(thing): thing for thing in things}.values()
        new = [thing for thing in distinct if (id(kind), id(thing)) not in self._addresses]
        size = sum(field.size for field in kind.fields.values())
        counts = [len(each.items) if kind.cls is core.Block else 1 for each in new]
        rows = np.zeros((sum(counts), size or 1), np.int64)
        self._memory += rows, new
        address = rows.ctypes.data
        for thing, count in zip(new, counts, strict=True):  # first, as they may hold each other
            self._addresses[id(kind), id(thing)] = address
            address += count * rows.shape[1] * WORD_BYTES
        if new:
            columns = [[x for thing in new for x in _in_field(thing, name)] for name in kind.fields]
            self._fill_columns(rows, kind.fields.values(), columns)
        return [self._addresses[id(kind), id(thing)] for thing in things]

    def _tag(self, kind: Union, thing: Any) -> int:
        for tag, option in enumerate(kind.options):
            if self._fits(option, thing):
                return tag
        raise Misfit

    def _fits(self, kind: Any, thing: Any) -> bool:
        cls = NUMPY_SCALARS.get(type(thing), type(thing))
        if isinstance(kind, Literal):
            return kind == Literal(thing)
        if isinstance(kind, Scalar):
            given = SCALARS.get(cls)
            is_narrower = kind in (INT, FLOAT) and given in (BOOL, INT)
            return given is kind or is_narrower
        if isinstance(kind, Tuple):
            return cls is kind.cls and len(thing) == len(kind.items)
        if isinstance(kind, Row):
            return isinstance(thing, np.ndarray) and _row_kind(thing) == kind
        return isinstance(kind, Object) and type(self.twin(thing)) is kind.cls


def made_text(address: int, recipes: Sequence[tuple[Callable[..., Any], Any]]) -> Any:
    """Call the Python function that compiled code has noted there, on the values after it."""
    function, arguments = recipes[ctypes.c_int64.from_address(address).value]
    return function(*decoded(arguments, address + WORD_BYTES, recipes))


def decoded(kind: Any, address: int, recipes: Any) -> Any:
    """The value whose words are at an address, well enough to show it."""
    if isinstance(kind, Literal):
        return kind.value
    if isinstance(kind, Tuple):
        items = list(_decoded_row(kind.items, address, recipes))
        return kind.cls(*items) if hasattr(kind.cls, "_fields") else tuple(items)
    word = ctypes.c_int64.from_address(address).value
    if isinstance(kind, Union):
        return decoded(options(kind)[word], address + WORD_BYTES, recipes)
    if kind is TEXT:
        return made_text(word, recipes)
    if kind is FLOAT:
        return ctypes.c_double.from_address(address).value
    if scalar_of(kind):
        return core.TEXTS[word] if kind is STR else kind.cls(word)
    if not (isinstance(kind, Object) and issubclass(kind.cls, Series | Dict)):
        return f"<{kind.cls.__name__}>"
    return _decoded_container(kind.root, word, recipes)


def _decoded_container(kind: Object, address: int, recipes: Any) -> Any:
    places = {}
    for name, field in kind.fields.items():
        places[name], address = address, address + field.size * WORD_BYTES
    if issubclass(kind.cls, Dict):
        keys, values = (decoded(kind.fields[n], places[n], recipes) for n in DICT_FIELDS)
        return dict(zip(keys, values, strict=True))
    size, block = (ctypes.c_int64.from_address(places[n]).value for n in SERIES_FIELDS)
    item = kind.fields["_block"].root.fields.get(core.ITEM)
    cls = list if issubclass(kind.cls, List) else tuple
    return cls(_decoded_row([item] * size, block, recipes))


def _decoded_row(kinds: Sequence[Any], address: int, recipes: Any) -> Any:
    for kind in kinds:
        yield decoded(kind, address, recipes)
        address += kind.size * WORD_BYTES


def _by_class(things: Sequence[Any]) -> dict[type, list[Any]]:
    groups = defaultdict(list)
    for thing in things:
        groups[NUMPY_SCALARS.get(type(thing), type(thing))].append(thing)
    return groups


def _are_alike(tuples: list[Any]) -> bool:
    lengths = set(map(len, tuples))
    return len(lengths) == 1 and (max(lengths) <= MAX_TUPLE or type(tuples[0]) is not tuple)


def _length(thing: Any) -> int:
    return len(thing) if isinstance(thing, tuple) else 0


def _in_field(thing: Any, name: str) -> Sequence[Any]:
    return thing.items if type(thing) is core.Block else [getattr(thing, name, UNSET.kind.value)]


def _row_kind(array: np.ndarray) -> Row:
    is_number = array.dtype.kind in "biu" or array.dtype == np.float64
    if not (array.ndim and (is_number or array.dtype.names)):
        raise Unsupported(f"an array of {array.dtype} cannot be compiled: use .astype(float)")
    item = np.dtype((array.dtype, array.shape[1:])) if array.ndim > 1 else array.dtype
    return Row(item, array.flags.writeable)
