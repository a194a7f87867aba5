"""Every kind of agent, one line each. A kind's module is imported only when it is used."""

from pkgutil import resolve_name
from typing import NamedTuple

from paclab.agents.agent import Agent
from paclab.errors import pick


class Kind(NamedTuple):
    location: str
    summary: str
    learns: bool = False


KINDS = {
    "random": Kind("baselines:Random", "any open direction"),
    "random-turns": Kind("baselines:RandomTurns", "any open direction at junctions and corners"),
    "random-forward": Kind("baselines:RandomForward", "any open direction but back"),
    "nearest-pill": Kind("baselines:NearestPill", "heads for the nearest pill, blind to ghosts"),
    "table": Kind("cases:Table", "Q-learning on exact states, from the thesis", learns=True),
    "cbr": Kind("cases:Cbr", "case-based Q-learning, from the thesis", learns=True),
    "neural": Kind("neural:Neural", "the speedrun paper's neural Q-learning", learns=True),
    "dqn": Kind("dqn:Dqn", "fast deep Q-learning", learns=True),
    "mcts": Kind("search:Mcts", "Monte Carlo tree search, with no learning"),
    "champion": Kind("search:Champion", "search guided by a trained network"),
}
LEARNERS = tuple(name for name, kind in KINDS.items() if kind.learns)
DEFAULT_LEARNER = "dqn"


def agent_class(kind: object) -> type[Agent]:
    return resolve_name(f"paclab.agents.{KINDS[pick('kind of agent', kind, KINDS)].location}")
