"""Following one function's bytecode, with kinds in place of values."""

import heapq
from collections.abc import Callable, Hashable
from typing import Any

from paclab.agents.own.fast.bytecode import Step, flow_of
from paclab.agents.own.fast.emitter import DeadEnd
from paclab.agents.own.fast.frames import Frame
from paclab.agents.own.fast.kinds import NONE, UNSET, Literal, Unsupported, Value

POSITION = "position"
"""A generator's register for where it goes on."""
FINISHED = -1
UNFORESEEN = "this line cannot be compiled: write it in simpler steps"

Holdings = dict[Any, Value]
"""Variables by name, and the stack's values by depth."""


class Interpreter:
    """The flow of control. `steps.Steps` adds what each instruction does."""

    def __init__(self, machine: Any, frame: Frame) -> None:
        self.machine, self.frame = machine, frame
        self.code = frame.definition.code
        self.flow = flow_of(self.code)
        self.place = 0
        self.stack: list[Value] = []
        self.variables: dict[str, Value] = {}
        self.returns: list[tuple[int, Value]] = []
        self.yields: list[tuple[int, Value]] = []
        """Each an open block, with the value that it ends in."""
        self._arrivals: dict[int, list[tuple[int, Holdings]]] = {}
        self._loop_blocks: dict[int, int] = {}
        self._pending: list[int] = []
        self._made: dict[Hashable, int] = {}

    @property
    def line(self) -> int:
        return self.flow.steps[self.place].line

    def made(self, what: Hashable, make: Callable[[], Any]) -> Any:
        """Something that the present step makes: the same one in every pass."""
        key = self.place, self.machine.choices, what
        self._made[key] = number = self._made.get(key, 0) + 1
        if (key, number) not in self.frame.made:
            self.frame.made[key, number] = make()
        return self.frame.made[key, number]

    def forget(self) -> None:
        """Before a step, which counts afresh what it makes."""
        self._made.clear()

    def start(self, variables: dict[str, Value]) -> None:
        self._arrivals[0] = [(self.machine.routine.block, dict(variables))]
        self._pending.append(0)
        self._follow()

    def resume(self) -> int:
        """Go on with a generator. Returns an open block for when it had already finished."""
        machine = self.machine
        position = machine.get((self.frame, POSITION))
        for place in sorted(self.frame.pauses):
            yes, no = machine.fork(machine.op("compare", "==", position, place))
            machine.enter(yes)
            machine.do("jump", self._loop_block(place))
            machine.enter(no)
        finished = machine.routine.block
        self._follow()
        return finished

    def _follow(self) -> None:
        machine = self.machine
        outer, machine.choices = machine.choices, ()
        machine.interpreters.append(self)
        try:
            while self._pending:
                self.place = heapq.heappop(self._pending)
                try:
                    self._take_up()
                    self._run_block()
                except DeadEnd:
                    pass
                except Unsupported as problem:
                    machine.complain(problem)
                    machine.give_up()
                except (AttributeError, LookupError, TypeError, ValueError):
                    # Python allows more than can be foreseen, and the user's line is what helps.
                    machine.complain(Unsupported(UNFORESEEN))
                    machine.give_up()
        finally:
            machine.interpreters.pop()
            machine.choices = outer

    def _take_up(self) -> None:
        machine, place = self.machine, self.place
        if place in self.flow.reentered:
            machine.enter(self._loop_blocks[place])
            kinds = self.frame.kinds[place]
            holdings = {key: machine.read((self.frame, key), kinds[key]) for key in kinds}
        else:
            arrivals = self._arrivals.pop(place)
            keys = dict.fromkeys(key for _, holdings in arrivals for key in holdings)
            holdings = machine.met(
                [(block, {key: held.get(key, UNSET) for key in keys}) for block, held in arrivals]
            )
        self.variables = {key: value for key, value in holdings.items() if isinstance(key, str)}
        self.stack = [holdings[depth] for depth in range(len(holdings) - len(self.variables))]

    def _run_block(self) -> None:
        while True:
            if self.place in self.flow.doomed:
                raise self.machine.give_up()
            self.forget()
            self.perform(self.flow.steps[self.place])
            if self.place + 1 in self.flow.meetings:
                self.go_to(self.place + 1)
                return
            self.place += 1

    def perform(self, step: Step) -> None:
        raise NotImplementedError

    def go_to(self, place: int) -> None:
        """End the present block with a jump."""
        machine = self.machine
        if place in self.flow.reentered:
            if place <= self.place and self.frame.is_users:
                machine.poll()
            self._leave_for(place)
            machine.do("jump", self._loop_block(place))
            return
        if place not in self._arrivals:
            heapq.heappush(self._pending, place)
        self._arrivals.setdefault(place, []).append((machine.routine.block, self._holdings(place)))

    def branch(self, condition: Value, target: int, pops: bool = False) -> None:
        """Jump if it is true. With `pops`, the stack's top stays only for the jump."""
        machine = self.machine
        if not isinstance(condition.kind, Literal):
            yes, no = machine.fork(condition.words[0])
            machine.enter(yes)
            self.go_to(target)
            machine.enter(no)
        elif condition.kind.value:
            self.go_to(target)
            raise DeadEnd
        if pops:
            self.stack.pop()

    def pause(self, result: Value) -> None:
        """Leave a generator, which will go on at the next step."""
        place = self.place + 1
        self.stack.append(NONE)
        self._leave_for(place)
        if place not in self.frame.pauses:
            self.frame.pauses.add(place)
            self.machine.changed |= len(self.frame.pauses) > 1
        self.machine.set((self.frame, POSITION), place)
        self.yields.append((self.machine.routine.block, result))
        raise DeadEnd

    def _holdings(self, place: int) -> Holdings:
        live = self.flow.live[place]
        holdings: Holdings = {name: value for name, value in self.variables.items() if name in live}
        return holdings | dict(enumerate(self.stack))

    def _leave_for(self, place: int) -> None:
        """Put all that is needed there into the frame's registers."""
        machine, holdings = self.machine, self._holdings(place)
        is_new = place not in self.frame.kinds
        kinds = self.frame.kinds.setdefault(place, {})
        for key in {**kinds, **holdings}:
            if key not in kinds and not is_new:
                kinds[key] = UNSET.kind
            value = holdings.get(key, UNSET)
            kind = machine.loosened(kinds, key, value, was_read=not is_new)
            machine.write((self.frame, key), kind, value)

    def _loop_block(self, place: int) -> int:
        if place not in self._loop_blocks:
            self._loop_blocks[place] = self.machine.new_block()
            heapq.heappush(self._pending, place)
        return self._loop_blocks[place]

    def pop(self, count: int) -> list[Value]:
        taken = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return taken
