"""The paper's way of choosing the network to keep.

Training copies the weights at intervals. Late in training, whenever the latest games are the best
so far, the latest copies become the candidates. Afterwards each plays the same greedy games.
"""

import numpy as np

from paclab.agents.neural.settings import MAX_CANDIDATE_GAMES, NeuralSettings
from paclab.agents.neural.values import blank_network, decides_every_tick, new_brain
from paclab.agents.nn.network import Network
from paclab.agents.play import RESULT, new_cursors, play_games
from paclab.errors import PaclabError
from paclab.games.dice import SELECTION
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.games.validity import check_states
from paclab.jit import Record
from paclab.mazes.directions import NONE

COPY_INTERVAL = 50
CANDIDATES = 4
RECENT_GAMES = 200
LAST_SHARE = 0.15
TRAINING_GAMES_PER_CANDIDATE_GAME = 5

STANDINGS = record(
    recent=("i8", (RECENT_GAMES,)),  # the merit of each of the latest training games, as a ring
    best_recent="f8",  # the highest mean of those so far; -1 before the first reading
    candidates="i8",
    games="i8",  # that each candidate is to play
    played="i8",  # by all candidates, one after the other
    merits=("i8", (CANDIDATES,)),
)


class Selection:
    def __init__(self, setup: Setup, settings: NeuralSettings, seed: int) -> None:
        self.setup, self.settings = setup, settings
        self.brain = new_brain(blank_network(settings), settings, setup)
        self.copies = np.zeros((CANDIDATES, len(self.brain.network.weights)), np.float32)
        """The oldest first; the last rows are filled first."""
        self.candidates = self.copies.copy()
        self._standings = np.zeros(1, STANDINGS)
        self.standings = self._standings[0]
        self.standings["best_recent"] = -1
        self.cursors = new_cursors(seed, SELECTION, decides_every_tick(setup))

    def note_game(self, network: Network, state: Record, games: int, progress: float) -> None:
        """Take note of a training game's last state. It was game number `games`, from 1."""
        if self.settings.candidate_games == 0:
            return
        standings = self.standings
        standings["recent"][games % RECENT_GAMES] = self._merit(state)
        usual = min(games // TRAINING_GAMES_PER_CANDIDATE_GAME, MAX_CANDIDATE_GAMES)
        standings["games"] = self.settings.candidate_games or usual
        if games % COPY_INTERVAL == 0:
            self.copies[:] = *self.copies[1:].copy(), network.weights
        if progress > 1 - LAST_SHARE and games >= COPY_INTERVAL:
            mean = standings["recent"].sum() / min(games, RECENT_GAMES)
            if mean > standings["best_recent"]:
                count = min(games // COPY_INTERVAL, CANDIDATES)
                standings["best_recent"], standings["candidates"] = mean, count
                self.candidates[:count] = self.copies[-count:]

    @property
    def finished(self) -> bool:
        count, games = self.standings["candidates"], self.standings["games"]
        return bool(count < 2 or self.standings["played"] >= count * games)

    def advance(self, ticks: int) -> None:
        """Let the candidate whose turn it is play on, for at most `ticks` ticks."""
        if self.finished:
            return
        standings = self.standings
        games = int(standings["games"])
        candidate, first = divmod(int(standings["played"]), games)
        self.brain.network.weights[:] = self.candidates[candidate]
        self.cursors["index"] = first
        results = np.zeros(games, RESULT)
        play_games(self.brain, self.setup.worlds, self.cursors, results, games, ticks)
        self.cursors["mind"]["values"] = 0  # a wall's value is NaN, which no checkpoint may hold
        standings["merits"][candidate] += self._merit(results).sum()
        standings["played"] += self.cursors["index"][0] - first

    def winner(self) -> np.ndarray | None:
        """The best candidate's weights, the oldest's on a tie; None if there is no candidate."""
        count = self.standings["candidates"]
        return self.candidates[self.standings["merits"][:count].argmax()] if count else None

    def memory(self) -> dict[str, np.ndarray]:
        return {
            "copies": self.copies,
            "candidates": self.candidates,
            "standings": self._standings,
            "cursors": self.cursors,
        }

    def check(self) -> None:
        """Refuse a restored memory that no run could have had."""
        standings, cursor = self.standings, self.cursors[0]
        if not (
            0 <= standings["candidates"] <= CANDIDATES
            and 0 <= standings["games"] <= MAX_CANDIDATE_GAMES
            and standings["played"] >= 0
            and 0 <= cursor["mind"]["action"] <= NONE - cursor["playing"]
        ):
            raise PaclabError("its selection of candidates is impossible")
        if cursor["playing"]:
            check_states(self.setup, cursor["states"])

    def _merit(self, games: Record) -> np.ndarray:
        by_wins = self.settings.select_by == "wins" and self.setup.rules.can_be_won
        return games["won" if by_wins else "score"]
