"""Generations. All the policies of one play the same games, which no other generation plays."""

from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.brain import MIND, reset_mind
from paclab.agents.budget import Budget
from paclab.agents.circling import IDLENESS
from paclab.agents.evolve.breeding import BREEDERS
from paclab.agents.evolve.policy import EvolveBrain, decide, genome_length, new_brain
from paclab.agents.evolve.scales import checked_scales, surveyed_scales
from paclab.agents.evolve.settings import EvolveSettings
from paclab.agents.learner import Learner, Metrics, count_episode
from paclab.agents.storage import Arrays, take
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.dice import TRAINING, below
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled
from paclab.rewards.reward import Weights, rewarded_step
from paclab.threads import run_all

SLICE_MOVES = 2**18
PYTHON_SLICE_MOVES = 2**12
"""Where a user's plain Python is called on every move."""
MAX_GAMES = 4096
"""For one policy in one generation."""
MAX_WEIGHT = 1e30
SEEDS = 2**31

OUTCOME = record(reward="f8", score="i8", ticks="i8", won="?")
MEMBER = record(games="i8", playing="?", mind=MIND)  # `games` are those that it has finished
GENERATION = record(  # `Metrics`, with zero for what does not apply
    **dict.fromkeys(("progress", "mean_score", "mean_ticks", "win_rate", "mean_win_ticks"), "f8"),
    **dict.fromkeys(("decisions", "episodes", "games", "max_score", "best_win_ticks"), "i8"),
    best_mean_score="f8",
)


class EvolveLearner(Learner):
    takes = ("features", "reward")
    goal_settings = ("point_reward", "pill_reward", "win_reward", "death_reward")

    def __init__(
        self,
        setup: Setup,
        settings: EvolveSettings,
        budget: Budget,
        seed: int,
        start: Agent | None,
        **pieces: Any,
    ) -> None:
        super().__init__(setup, settings, budget, seed, start, **pieces)
        size, length = settings.population, genome_length(settings, self.features)
        self.breeder_seed = below(self.tally["dice"], SEEDS)
        if start is None:
            self.centre = np.zeros(length)
            self.scales = surveyed_scales(setup, self.features, self.tally)
        else:
            self.centre = take(start.arrays, "genome", float, (length,))
            self.scales = checked_scales(start.arrays, self.features)
        reward = self.given_reward or Weights(
            point=settings.point_reward,
            pill=settings.pill_reward,
            power_pill=settings.pill_reward,
            win=settings.win_reward,
            death=settings.death_reward,
            up_to_goal=True,
        )
        self.rewards = reward.records(setup)
        self.slice_moves = PYTHON_SLICE_MOVES if self.calls_python(reward) else SLICE_MOVES

        self.past_genomes, self.past_fitness = np.zeros((0, size, length)), np.zeros((0, size))
        self.curve = np.zeros(0, GENERATION)
        self.genomes, self.members = np.zeros((size, length)), np.zeros(size, MEMBER)
        self.states, self.idleness = np.zeros(size, STATE), np.zeros(size, IDLENESS)
        self.brains = [self._brain(member) for member in range(size)]
        for member in range(size):
            engine.reset(setup.worlds[0], self.states, member, seed, TRAINING, 0)
        self._rebuild_breeder()
        self.outcomes = np.zeros((size, 1), OUTCOME)

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        if not setup.rules.can_be_won:
            return {}
        # Points for ghosts would only distract from clearing a maze.
        rewards = {} if setup.worlds[0]["goal"] else {"point_reward": 0.0, "pill_reward": 10.0}
        return {"refuges": True, **rewards}

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(decisions=30_000_000)

    def advance(self) -> None:
        playing = np.flatnonzero(self.members["games"] < self.outcomes.shape[1]).tolist()
        moves = min(self.slice_moves, self.tally["max_decisions"] - self.tally["decisions"])
        each, spare = divmod(int(moves), len(playing))
        tasks = [(member, each + (n < spare)) for n, member in enumerate(playing)]
        for decisions, ticks in run_all(self._play, tasks, self.jobs):
            self.tally["decisions"] += decisions
            self.tally["ticks"] += ticks
        self.members["mind"]["values"] = 0  # scratch space, whose NaN no checkpoint takes
        if (self.members["games"] == self.outcomes.shape[1]).all():
            self._next_generation()

    def agent(self) -> Agent:
        scales = {} if self.features is None else {"scales": self.scales.copy()}
        return self.new_agent({"genome": self.breeder.best.copy(), **scales})

    def metrics(self) -> list[Metrics]:
        """A row for each generation."""
        rows = []
        for number, generation in enumerate(self.curve.tolist(), 1):
            row = dict(zip(self.curve.dtype.names or (), generation, strict=True))
            if not row["win_rate"]:
                row |= {"mean_win_ticks": None, "best_win_ticks": None}
                row["win_rate"] = 0.0 if self.setup.rules.can_be_won else None
            rows.append(Metrics(generation=number, **row))
        return rows

    def memory(self) -> dict[str, np.ndarray]:
        names = ["centre", "past_genomes", "past_fitness", "curve", "genomes", "members"]
        names += ["states", "idleness"] + ["scales"] * (self.features is not None)
        arrays = {name: getattr(self, name) for name in names}
        return super().memory() | arrays | {"outcomes": self.outcomes.reshape(-1)}

    def restore(self, stored: Arrays) -> None:
        size, length = self.genomes.shape
        self.curve = take(stored, "curve", GENERATION, (None,))
        self.past_genomes = np.zeros((len(self.curve), size, length))
        self.past_fitness = np.zeros((len(self.curve), size))
        games = max(len(take(stored, "outcomes", OUTCOME, (None,))) // size, 1)
        self.outcomes = np.zeros((size, games), OUTCOME)
        super().restore(stored)
        checked_scales(stored, self.features)
        done, weights = self.members["games"], (self.centre, self.genomes, self.past_genomes)
        if (
            not 0 <= done.min() < games
            or done.max() > games
            or (self.members["playing"] & self.states["over"]).any()
            or any((abs(array) > MAX_WEIGHT).any() for array in weights)
        ):
            raise PaclabError("its generation is impossible")
        genomes = self.genomes.copy()
        self._rebuild_breeder()
        self.genomes[:] = genomes

    def _brain(self, member: int) -> EvolveBrain:
        brain = new_brain(
            self.setup, self.settings, self.features, self.genomes[member], self.scales
        )
        return brain._replace(guard=brain.guard._replace(idleness=self.idleness[member:]))

    def _rebuild_breeder(self) -> None:
        """Take it through the past generations again, so that no library's state is stored."""
        self.breeder = BREEDERS[self.settings.method](self.settings, self.centre, self.breeder_seed)
        for genomes, fitness in zip(self.past_genomes, self.past_fitness, strict=True):
            self.breeder.ask()
            self.breeder.tell(genomes, fitness)
        self.genomes[:] = self.breeder.ask()

    def _play(self, task: tuple[int, int]) -> tuple[int, int]:
        member, moves = task
        own = self.members[member:], self.states[member:], self.outcomes[member]
        return _play(
            self.brains[member], self.rewards, self.setup.worlds, self.tallies, *own, moves
        )

    def _next_generation(self) -> None:
        outcomes, fitness = self.outcomes, self.outcomes["reward"].mean(axis=1)
        _count(self.tally, outcomes.reshape(-1))
        self.tally["episodes_begun"] += outcomes.shape[1]
        self.past_genomes = np.append(self.past_genomes, [self.genomes], axis=0)
        self.past_fitness = np.append(self.past_fitness, [fitness], axis=0)
        self.curve = np.append(self.curve, self._summary())
        self.breeder.tell(self.past_genomes[-1], fitness)
        self.genomes[:] = self.breeder.ask()
        self.members["games"] = 0
        self.outcomes = np.zeros((len(fitness), self._games_due()), OUTCOME)

    def _games_due(self) -> int:
        """Generation n of N should end when (n / N) squared of the budget is used."""
        ends = [0.0, *self.curve["progress"].tolist()]
        size, games = self.outcomes.shape
        share = min((len(ends) / self.settings.generations) ** 2, 1.0) - ends[-1]
        due = games * share / max(ends[-1] - ends[-2], 1e-12)
        affordable = -((self.tally["episodes"] - self.tally["max_episodes"]) // size)
        return int(max(min(due, 2 * games, affordable, MAX_GAMES), 1))

    def _summary(self) -> np.ndarray:
        outcomes, row = self.outcomes, np.zeros(1, GENERATION)
        row["progress"], row["games"] = self.progress, outcomes.size
        row["decisions"], row["episodes"] = self.tally["decisions"], self.tally["episodes"]
        row["mean_score"], row["max_score"] = outcomes["score"].mean(), outcomes["score"].max()
        row["best_mean_score"] = outcomes["score"].mean(axis=1).max()
        row["mean_ticks"], row["win_rate"] = outcomes["ticks"].mean(), outcomes["won"].mean()
        if len(win_ticks := outcomes["ticks"][outcomes["won"]]):
            row["mean_win_ticks"], row["best_win_ticks"] = win_ticks.mean(), win_ticks.min()
        return row


@compiled
def _play(
    brain: EvolveBrain,
    rewards: np.ndarray,
    worlds: np.ndarray,
    tallies: np.ndarray,
    members: np.ndarray,
    states: np.ndarray,
    outcomes: np.ndarray,
    moves: int,
) -> tuple[int, int]:
    """The first member plays on for at most `moves`. Returns the moves and the ticks played."""
    world, tally, member, state = worlds[0], tallies[0], members[0], states[0]
    decisions = ticks = 0
    while decisions < moves and member.games < len(outcomes):
        if not member.playing:
            index, member.playing = tally.episodes_begun + member.games, True
            engine.reset(world, states, 0, tally.seed, TRAINING, index)
            reset_mind(member.mind, tally.seed, TRAINING, index)
        outcome, before = outcomes[member.games], state.tick
        member.mind.action = decide(brain, world, state, member.mind)
        outcome.reward += rewarded_step(rewards[0], world, state, int(member.mind.action), True)
        decisions, ticks = decisions + 1, ticks + state.tick - before
        if state.over:
            outcome.score, outcome.ticks, outcome.won = state.score, state.tick, state.won
            member.games, member.playing = member.games + 1, False
    return decisions, ticks


@compiled
def _count(tally: Record, outcomes: np.ndarray) -> None:
    for n in range(len(outcomes)):
        count_episode(tally, float(outcomes[n].score), outcomes[n].ticks, outcomes[n].won)
