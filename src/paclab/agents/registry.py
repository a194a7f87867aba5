"""Every built-in kind of agent, one line each, and the way in for users' own kinds.

A kind's module is imported only when it is used.
"""

import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from paclab.agents.agent import Agent, own_name
from paclab.errors import PaclabError, pick
from paclab.files import names_code


class Kind(NamedTuple):
    location: str
    summary: str
    learns: bool = False


KINDS = {
    "random": Kind("baselines:Random", "any open direction"),
    "random-turns": Kind("baselines:RandomTurns", "any open direction at junctions and corners"),
    "random-forward": Kind("baselines:RandomForward", "any open direction but back"),
    "nearest-pill": Kind("baselines:NearestPill", "heads for the nearest pill, blind to ghosts"),
    "starter": Kind("baselines:Starter", "the competition's sample bot: flees, hunts, eats"),
    "table": Kind("cases:Table", "Q-learning on exact states, from the thesis", learns=True),
    "cbr": Kind("cases:Cbr", "case-based Q-learning, from the thesis", learns=True),
    "neural": Kind("neural:Neural", "the speedrun paper's neural Q-learning", learns=True),
    "dqn": Kind("dqn:Dqn", "fast deep Q-learning", learns=True),
    "evolve": Kind("evolve:Evolve", "a small policy, bred by a genetic algorithm or CMA-ES", True),
    "mcts": Kind("search:Mcts", "Monte Carlo tree search, with no learning"),
    "champion": Kind("search:Champion", "search guided by a trained network"),
}
LEARNERS = tuple(name for name, kind in KINDS.items() if kind.learns)
DEFAULT_LEARNER = "dqn"
DEFAULT_ENV_LEARNER = "cbr"


def agent_class(kind: Any) -> type[Agent]:
    """A built-in kind by its name, or a user's: the class itself, or FILE.py:NAME."""
    if isinstance(kind, type) and issubclass(kind, Agent):
        return kind
    if names_code(kind):
        return resolve_name("paclab.agents.own.functions:load_kind")(kind)
    return _built_in_class(kind)


def stored_class(header: Mapping[str, Any], given: Any = None) -> type[Agent]:
    """The class of a stored agent. A user's is `given`, or else one that is already defined."""
    kind, name = header.get("kind"), header.get("class")
    if name is None:
        return _built_in_class(kind)
    known = _subclasses(Agent) if given is None else [agent_class(given)]
    found = [one for one in known if (getattr(one, "kind", None), own_name(one)) == (kind, name)]
    # A class is defined again whenever its file or notebook cell is run: the newest counts.
    if len({getattr(sys.modules.get(one.__module__), "__file__", None) for one in found}) != 1:
        raise PaclabError(
            f"it is an agent of the class {name}, and an agent file holds no code: pass the class "
            f"with --kind FILE.py:{name} (kind=... in Python)"
        )
    return found[-1]


def _built_in_class(kind: object) -> type[Agent]:
    return resolve_name(f"paclab.agents.{KINDS[pick('kind of agent', kind, KINDS)].location}")


def _subclasses(kind: type) -> list[Any]:
    children: list[type] = kind.__subclasses__()
    return [one for child in children for one in (child, *_subclasses(child))]
