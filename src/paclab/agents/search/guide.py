"""The network that guides a search."""

from pathlib import Path

from paclab.agents.agent import Agent
from paclab.agents.dqn.agent import Dqn
from paclab.agents.loading import AGENT_FILE, SHIPPED, load, read_agent
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.setup import Setup


def guide_for(setup: Setup, guide: Agent | PathLike | None) -> Dqn:
    """The user's `dqn` agent, or else the shipped one: the team's own if it has one."""
    if guide is None:
        specialist = SHIPPED / f"guide-{setup.game}-{setup.ghosts}.safetensors"
        guide = specialist if specialist.exists() else "dqn"
    return open_guide(guide, setup.game)


def open_guide(guide: Agent | PathLike, game: str | None = None) -> Dqn:
    """A `dqn` agent, its run folder or file, or "dqn" for the game's shipped one."""
    if guide == "dqn":
        guide = load("dqn", game=game)
    elif not isinstance(guide, Agent):
        # Not `load`, which also runs Python files: this name may come from an agent file.
        guide = read_agent(Path(guide, AGENT_FILE) if Path(guide).is_dir() else guide)
    if not isinstance(guide, Dqn):
        raise PaclabError(f"a guide must be a dqn agent, not a {guide.kind} agent")
    return guide


def tas_guides(setup: Setup, guide: Agent | PathLike | None) -> list[Dqn]:
    return [guide_for(setup, each) for each in ((None, "dqn") if guide is None else (guide,))]
