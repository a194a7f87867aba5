"""The network that guides a search."""

from paclab.agents.dqn.agent import Dqn
from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError
from paclab.games.setup import Setup


def guide_for(setup: Setup, guide: AgentLike | None) -> Dqn:
    """The user's `dqn` agent, or else the shipped one for this game."""
    agent = load("dqn" if guide is None else guide, game=setup.game)
    if not isinstance(agent, Dqn):
        raise PaclabError(f"a guide must be a dqn agent, but {agent.name} is a {agent.kind} agent")
    return agent
