"""What is worked out once about a function's bytecode: jumps, live variables, dead ends."""

import dis
import functools
from types import CodeType
from typing import Any, NamedTuple

ENDS = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}
JUMPS = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"}
PAUSES = {"YIELD_VALUE", "RETURN_GENERATOR"}
USE_CELLS = {"LOAD_DEREF", "STORE_DEREF", "DELETE_DEREF", "LOAD_CLOSURE", "MAKE_CELL"}


class Step(NamedTuple):
    name: str
    number: int
    """The argument as it is stored."""
    value: Any
    symbol: str
    line: int
    target: int | None
    """The place in `Flow.steps` to which it may jump."""


class Flow(NamedTuple):
    steps: list[Step]
    meetings: set[int]
    """Where paths meet or part."""
    reentered: set[int]
    """Where a loop comes round, or a generator goes on."""
    live: list[frozenset[str]]
    """Before each step: the variables that may yet be read."""
    doomed: set[int]
    """From where every path raises an exception."""


@functools.lru_cache(4096)
def flow_of(code: CodeType) -> Flow:
    steps = _steps(code)
    following: list[list[Any]] = [
        [place + 1] * (step.name not in ENDS | JUMPS)
        + ([] if step.target is None else [step.target])
        for place, step in enumerate(steps)
    ]
    reentered = {place + 1 for place, step in enumerate(steps) if step.name in PAUSES}
    meetings = set(reentered)
    for place, step in enumerate(steps):
        if step.target is not None:
            meetings.update(following[place])
            reentered.update([step.target] * (step.target <= place))
    doomed: set[int] = set()
    for place, step in reversed(list(enumerate(steps))):
        if step.name == "RAISE_VARARGS" or (following[place] and doomed >= {*following[place]}):
            doomed.add(place)
    return Flow(steps, meetings, reentered, _live(code, steps, following), doomed)


def _steps(code: CodeType) -> list[Step]:
    instructions = list(dis.get_instructions(code))
    places = {each.offset: place for place, each in enumerate(instructions)}
    steps, line = [], code.co_firstlineno
    for each in instructions:
        line = (each.positions and each.positions.lineno) or line
        target = places[each.argval] if each.opcode in dis.hasjrel else None
        steps.append(Step(each.opname, each.arg or 0, each.argval, each.argrepr, line, target))
    return steps


def _live(code: CodeType, steps: list[Step], following: list[list[Any]]) -> list[frozenset[str]]:
    # `super()` reads the first argument and `__class__` unseen.
    always = (*code.co_varnames[:1], "__class__") if "__class__" in code.co_freevars else ()
    live = [frozenset(always)] * (len(steps) + 1)
    changed = True
    while changed:
        changed = False
        for place in reversed(range(len(steps))):
            names = live[place].union(*(live[after] for after in following[place]))
            for is_read, name in reversed(accesses(steps[place])):
                names = names | {name} if is_read else names - {name}
            changed |= names != live[place]
            live[place] = names
    return live


def accesses(step: Step) -> list[tuple[bool, str]]:
    """The variables that a step reads (True) or sets, in order. Some steps do two at once."""
    if step.name in USE_CELLS:
        return [(True, step.value)]
    if "_FAST" not in step.name:
        return []
    verbs = [word for word in step.name.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = step.value if isinstance(step.value, tuple) else (step.value,)
    return [(verb == "LOAD", name) for verb, name in zip(verbs, names, strict=True)]
