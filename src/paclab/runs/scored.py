"""Playing the very games that an evaluation scores, where users' code takes part."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from paclab.agents.agent import Agent
from paclab.agents.own.guard import CodeError, Guard
from paclab.agents.own.sources import is_from_file
from paclab.games.setup import Setup
from paclab.runs.match import Match
from paclab.runs.replay import Replay
from paclab.runs.results import Evaluation

PATIENCE_SECONDS = 3.0
"""Code that has remembered nothing of this much play is taken to have no memory."""


@dataclass(frozen=True, eq=False)
class Playing:
    seed: int
    index: int
    match: Match | None
    """None while the bot gets ready."""

    def explain(self, error: CodeError) -> None:
        """Tell an error which game it ended."""
        error.place(self.seed, self.index)
        if self.match is not None:
            error.replay = self.match.so_far(crash=str(error).splitlines()[0])


playing: dict[int, Playing] = {}
"""By thread."""


def finished_match(agent: Agent, setup: Setup, seed: int, index: int) -> Match:
    """Play a game to its end. If a user's code fails, the error holds the game up to there."""
    thread = threading.get_ident()
    outer, playing[thread] = playing.get(thread), Playing(seed, index, None)
    try:
        match = Match(agent, setup, seed, index)
        playing[thread] = Playing(seed, index, match)
        if is_from_file(type(agent)):
            act, guard = match.player.act, _guard(agent)
            match.player.act = lambda game: guard.call(game.tick, act, game)  # type: ignore[method-assign]
        match.finish()
    except CodeError as error:
        playing[thread].explain(error)
        raise
    finally:
        del playing[thread]
        if outer:
            playing[thread] = outer
    return match


def evaluated_game(agent: Agent, evaluation: Evaluation, index: int) -> Replay:
    """The very game that an evaluation played.

    Code in plain Python may remember earlier games, so its moves were kept. A game that was not
    recorded depends only on the seed and the index, and is played again.
    """
    setup, seed = evaluation.setup, evaluation.seed
    if not evaluation.actions:
        return finished_match(agent, setup, seed, index).so_far()
    actions, ghost_moves = evaluation.actions[index], evaluation.ghost_moves[index]
    return Replay.record(setup, seed, index, actions, player=agent.name, ghost_moves=ghost_moves)


def best_and_worst(agent: Agent, evaluation: Evaluation) -> dict[str, Replay]:
    """Those two games by these names; none for an environment, which has no replays."""
    if not isinstance(evaluation.setup, Setup):
        return {}
    ranking = evaluation.ranking()
    indices = {"best": int(ranking[0]), "worst": int(ranking[-1])}
    return {rank: evaluated_game(agent, evaluation, index) for rank, index in indices.items()}


def limited(agent: Agent, function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that runs an agent for a moment, with a time limit if its class is a file's."""
    return partial(_guard(agent).call, 0, function) if is_from_file(type(agent)) else function


def catch_up(agent: Agent, setup: Setup, seed: int, index: int) -> None:
    """Bring a freshly loaded bot and team to where an evaluation has them before game `index`.

    A file's code may learn from game to game, so the games before are played first.
    """
    codes = [getattr(side, "code", None) for side in (agent, setup.team)]
    things = [code.thing for code in codes if code and code.file and not code.is_fast]
    things += [agent] * is_from_file(type(agent))
    if not things or index == 0:
        return
    from paclab.agents.own.digest import code_digest

    before, started = code_digest(things, with_state=True), time.monotonic()
    remembers = False
    for earlier in range(index):
        try:
            finished_match(agent, setup, seed, earlier)
        except CodeError:
            return  # an evaluation ends here, so the game was never scored
        remembers = remembers or code_digest(things, with_state=True) != before
        if not remembers and time.monotonic() > started + PATIENCE_SECONDS:
            return


def _guard(agent: Agent) -> Guard:
    return Guard("bot", agent.name, limited=True)
