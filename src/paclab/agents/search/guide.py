"""The network that guides a search."""

from pathlib import Path
from typing import NamedTuple

from paclab.agents.agent import Agent
from paclab.agents.dqn.agent import Dqn
from paclab.agents.dqn.rewards import Rewards
from paclab.agents.dqn.values import DqnBrain
from paclab.agents.loading import AGENT_FILE, SHIPPED, built_in, read_agent
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.facts import is_hurried
from paclab.games.setup import Setup


class Guide(NamedTuple):
    """A `dqn` agent as compiled code takes it."""

    brain: DqnBrain
    rewards: Rewards

    @staticmethod
    def of(agent: Dqn, setup: Setup) -> "Guide":
        return Guide(agent.brain(setup), agent.rewards(setup))


def guide_for(setup: Setup, guide: Agent | PathLike | None, team: str) -> Dqn:
    """The user's `dqn` agent, or else the shipped one: a specialist, if there is one."""
    if guide is None:
        specialist = SHIPPED / f"guide-{setup.game}-{team}.safetensors"
        if not specialist.exists() and is_hurried(setup.worlds[0]):
            specialist = SHIPPED / f"guide-{setup.game}-hurried.safetensors"
        guide = specialist if specialist.exists() and not must_clear(setup) else "dqn"
    return open_guide(guide, setup.game)


def must_clear(setup: Setup) -> bool:
    """Whether the game is won by eating every pill."""
    return setup.rules.can_be_won and not setup.worlds["goal"].item()


def open_guide(guide: Agent | PathLike, game: str | None = None) -> Dqn:
    """A `dqn` agent, its run folder or file, or "dqn" for the game's shipped one."""
    if guide == "dqn":
        guide = built_in("dqn", game)
    elif not isinstance(guide, Agent):
        # Not `load`, which also runs Python files: this name may come from an agent file.
        guide = read_agent(Path(guide, AGENT_FILE) if Path(guide).is_dir() else guide)
    if not isinstance(guide, Dqn):
        raise PaclabError(f"a guide must be a dqn agent, not a {guide.kind} agent")
    return guide
