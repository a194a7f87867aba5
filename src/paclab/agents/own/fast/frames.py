"""Functions as the translation knows them: closures, bound methods, generators and their frames."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from paclab.agents.own.fast.kinds import Kind, Unsupported, Value, packed, unpacked, within
from paclab.agents.own.imports import is_installed

MAX_DEPTH = 80


@dataclass(eq=False)
class Definition:
    """A function's code and what it sees around it. Its defaults are the value's words."""

    code: CodeType
    globals: dict[str, Any]
    cells: tuple[Any, ...] = ()
    """Each a `Cell`, or Python's own for a function that was made before the translation."""


class Frame(Kind):
    """One function as it is called from one place, with what earlier passes have learnt of it.

    It is also the kind of a generator, whose variables stay in the frame's registers.
    """

    cls = Iterator

    def __init__(self, definition: Definition, caller: "Frame | None") -> None:
        self.definition, self.caller, self.family = definition, caller, self
        self.is_users = not is_installed(definition.code.co_filename)
        self.is_recursive = False
        self.keeps_memory = False
        """Whether what it allocates may come to be held by an outer variable or generator."""
        self.kinds: dict[Hashable, Any] = {}
        """Of its variables where a loop comes round, and of its parameters and result."""
        self.pauses: set[int] = set()
        """Where a generator may go on."""
        self.made: dict[Hashable, Any] = {}
        """The frames, cells, definitions and objects that each of its steps makes."""
        self.routine_owner: Frame | None = None
        """The recursive frame in whose routine it lies; None for the entry."""
        if len(list(self.lineage())) > MAX_DEPTH:
            raise Unsupported("its calls or its data are nested too deeply")

    def lineage(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


@dataclass(eq=False)
class Cell:
    """A variable that inner functions use."""

    frame: Frame
    kinds: dict[None, Any] = field(default_factory=dict)
    is_shared: bool = False
    """Whether an inner function that calls itself uses it, from another routine."""


class Bound(NamedTuple):
    """The `cls` of a function together with its first arguments, and some by keyword."""

    function: Hashable
    keywords: tuple[str, ...]

    @staticmethod
    def of(
        function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] | None = None
    ) -> Value:
        given = keywords or {}
        cls = Bound(getattr(function.kind, "family", None), tuple(given))
        return packed([function, packed(arguments), packed(list(given.values()))], cls)

    def parts(self, bound: Value) -> tuple[Value, list[Value], dict[str, Value]]:
        function, arguments, keywords = unpacked(bound)
        given = dict(zip(self.keywords, unpacked(keywords), strict=True))
        return function, unpacked(arguments), given


class Super(NamedTuple):
    """The `cls` of what `super()` returns."""

    after: type


class Cursor(NamedTuple):
    """The `cls` of a sequence together with how far a loop has got in it."""

    family: Hashable


def frames_kept(kind: Any) -> Iterator[Frame]:
    """Those whose registers a value needs."""
    for part in within(kind):
        if isinstance(part, Frame):
            yield part
        elif isinstance(getattr(part, "cls", None), Definition):
            yield from (cell.frame for cell in part.cls.cells if isinstance(cell, Cell))


def keeps_frame(kind: Any) -> bool:
    return any(frames_kept(kind))
