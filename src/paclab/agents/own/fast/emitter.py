"""Writing instructions on words, in blocks, and turning a value of one kind into a wider one."""

import struct
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from paclab.agents.own.fast.kinds import (
    BOOL,
    FLOAT,
    Joiner,
    Literal,
    Tuple,
    Union,
    Unsupported,
    Value,
    Word,
    option_of,
    options,
    unpacked,
    varying,
)
from paclab.agents.own.fast.library.core import hash_of_text

MAX_INSTRUCTIONS = 400_000
MAX_WORDS = 500
INTEGERS = range(-(2**63), 2**63)
GIVE_UP = 1
"""The block that every routine has for that."""

Instruction = tuple[Any, ...]
"""The name of its result or None, what it does, and its arguments. See `llvm`."""


class DeadEnd(Exception):
    """The code that is being translated never gets past here."""


class Routine:
    """One machine function: the entry, or a function that calls itself."""

    def __init__(self, number: int, owner: Any = None) -> None:
        self.number, self.owner = number, owner
        self.parameters: list[str] = []
        self.blocks: list[list[Instruction]] = [[], [(None, "give_up")]]
        self.block = 0
        self.registers: dict[Hashable, int] = {}


class Emitter(Joiner):
    def begin_pass(self) -> None:
        self.changed = False
        self.routine = Routine(0)
        self.routines = [self.routine]
        self.shared: dict[Hashable, int] = {}
        """Words that all routines can reach."""
        self.complaints: list[Any] = []
        self.choices: tuple[Hashable, ...] = ()
        """Which option of each `Union` the present step is being translated for."""
        self.texts: set[str] = set()
        self._count = 0

    def complain(self, problem: Unsupported) -> None:
        """Note code that cannot be compiled. A later pass may find that it can."""
        raise NotImplementedError

    def new_name(self) -> str:
        self._count += 1
        if self._count > MAX_INSTRUCTIONS:
            raise RecursionError
        return f"%{self._count}"

    def op(self, action: str, *arguments: Any) -> str:
        name = self.new_name()
        self.routine.blocks[self.routine.block].append((name, action, *arguments))
        return name

    def do(self, action: str, *arguments: Any) -> None:
        self.routine.blocks[self.routine.block].append((None, action, *arguments))

    def new_block(self) -> int:
        self.routine.blocks.append([])
        return len(self.routine.blocks) - 1

    def enter(self, block: int) -> None:
        self.routine.block = block

    def fork(self, condition: Word) -> tuple[int, int]:
        """Returns the blocks for yes and for no."""
        yes, no = self.new_block(), self.new_block()
        self.do("branch", condition, yes, no)
        return yes, no

    def require(self, condition: Word) -> None:
        """Give up unless it holds."""
        onward = self.new_block()
        self.do("branch", condition, onward, GIVE_UP)
        self.enter(onward)

    def give_up(self) -> DeadEnd:
        self.do("jump", GIVE_UP)
        return DeadEnd()

    def get(self, key: Hashable) -> str:
        return self.op("get", self._register(key))

    def set(self, key: Hashable, word: Word) -> None:
        self.do("set", self._register(key), word)

    def get_shared(self, key: Hashable) -> str:
        return self.op("get_shared", self.shared.setdefault(key, len(self.shared)))

    def set_shared(self, key: Hashable, word: Word) -> None:
        self.do("set_shared", self.shared.setdefault(key, len(self.shared)), word)

    def read(self, key: Hashable, kind: Any, shared: bool = False) -> Value:
        get = self.get_shared if shared else self.get
        return Value(kind, tuple(get((key, n)) for n in range(kind.size)))

    def write(self, key: Hashable, kind: Any, value: Value, shared: bool = False) -> None:
        put = self.set_shared if shared else self.set
        for n, word in enumerate(self.converted(value, kind)):
            put((key, n), word)

    def _register(self, key: Hashable) -> int:
        return self.routine.registers.setdefault(key, len(self.routine.registers))

    def word(self, value: Value) -> Word:
        """Of a number or a string."""
        return value.words[0] if value.words else self._constant_word(value.kind.value)

    def as_float(self, value: Value) -> Word:
        return self.converted(value, FLOAT)[0]

    def converted(self, value: Value, kind: Any) -> tuple[Word, ...]:
        """Its words as a kind that it has been joined into."""
        given = value.kind
        if given is kind or given == kind:
            return value.words
        if isinstance(given, Union):
            rows = [self.converted(option_of(value, each), kind) for each in given.options]
            return self.selected(value.words[0], rows)
        if isinstance(kind, Union):
            tag = [option.family for option in kind.options].index(given.family)
            words = self.converted(value, kind.options[tag])
            return (tag, *words, *[0] * (kind.size - 1 - len(words)))
        if isinstance(kind, Tuple):
            pairs = zip(unpacked(value), kind.items, strict=True)
            return tuple(word for item, wanted in pairs for word in self.converted(item, wanted))
        if isinstance(given, Literal):
            return (self._constant_word(float(given.value) if kind is FLOAT else given.value),)
        return (self.op("to_float", value.words[0]),) if kind is FLOAT else value.words

    def selected(self, index: Word, rows: Sequence[tuple[Word, ...]]) -> tuple[Word, ...]:
        words = rows[0]
        for number, row in enumerate(rows[1:], 1):
            is_it = self.op("compare", "==", index, number)
            pairs = zip(row, words, strict=True)
            words = tuple(a if a == b else self.op("select", is_it, a, b) for a, b in pairs)
        return words

    def _constant_word(self, constant: Any) -> int:
        if isinstance(constant, float):
            return struct.unpack("q", struct.pack("d", constant))[0]
        if isinstance(constant, str):
            self.texts.add(constant)
            return hash_of_text(constant)
        if int(constant) not in INTEGERS:
            raise Unsupported(f"{constant} does not fit 64 bits: write it as a float, such as 1e30")
        return int(constant)

    def met(self, arrivals: Sequence[tuple[int, dict[Any, Value]]]) -> dict[Any, Value]:
        """Lead open blocks into a new one. Each brings its own values under the same keys."""
        if not arrivals:
            raise DeadEnd
        block, values = arrivals[0]
        if len(arrivals) == 1:
            self.enter(block)
            return values
        kinds = {}
        for key, value in values.items():
            if any(others[key] is not value for _, others in arrivals):
                kinds[key] = value.kind
                for _, others in arrivals:
                    kinds[key] = self.join(kinds[key], others[key].kind)
        meeting = self.new_block()
        for block, others in arrivals:
            self.enter(block)
            for key, kind in kinds.items():
                self.write((meeting, key), kind, others[key])
            self.do("jump", meeting)
        self.enter(meeting)
        return values | {key: self.read((meeting, key), kind) for key, kind in kinds.items()}

    def one_of(self, arrivals: Sequence[tuple[int, Value]]) -> Value:
        return self.met([(block, {None: value}) for block, value in arrivals])[None]

    def each(self, value: Value, translate: Callable[[Value], Value]) -> Value:
        """Translate something once for each kind that a value may turn out to be."""
        outer = self.choices
        try:
            if isinstance(value.kind, Union):
                return self._each_option(value, translate, outer)
            self.choices = (*outer, value.kind.family)
            return translate(value)
        finally:
            self.choices = outer

    def _each_option(self, value: Value, translate: Callable[[Value], Value], outer: Any) -> Value:
        arrivals, complaints, kinds = [], [], options(value.kind)
        for tag, option in enumerate(kinds):
            if tag < len(kinds) - 1:
                yes, no = self.fork(self.op("compare", "==", value.words[0], tag))
                self.enter(yes)
            self.choices, before = (*outer, option.family), len(self.complaints)
            try:
                result = translate(option_of(value, option))
                arrivals.append((self.routine.block, result))
            except Unsupported as problem:
                self.complain(problem)
                self.give_up()
                complaints += self.complaints[before:]
            except DeadEnd:
                complaints += self.complaints[before:]
            self.enter(no)
        # If one option works, the code presumably knows that the others never get here.
        if arrivals:
            self.complaints = [each for each in self.complaints if each not in complaints]
        return self.one_of(arrivals)

    def flag(self, word: Word) -> Value:
        return Value(BOOL, (word,))

    def loosened(self, kinds: dict[Any, Any], key: Any, value: Value, was_read: bool = True) -> Any:
        """`widen`, for a place whose value may change as the code runs."""
        kind = self.widen(kinds, key, varying(value.kind), was_read)
        if kind.size > MAX_WORDS:
            raise RecursionError
        return kind
