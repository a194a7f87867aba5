"""Follow games recorded on the original simulators: every field of every tick."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest

from paclab import Game
from paclab.agents.baselines import NearestPill, Starter
from paclab.games import engine
from paclab.games.game import states_of
from paclab.games.records import NOT_DRAWN, STATE
from paclab.games.setup import Setup, new_worlds
from paclab.jit import compiled
from paclab.mazes.maze import TILE

COMMITTED = Path(__file__).parents[1] / "traces"
FOLDERS = [Path(it) for it in (os.environ.get("PACLAB_TRACES") or str(COMMITTED)).split(os.pathsep)]
TRACES = {
    f"{folder.name}/{path.relative_to(folder)}": path
    for folder in FOLDERS
    for path in sorted(folder.rglob("*.jsonl.gz"))
}
GAMES = {"competition": ("mspacman", {"edition": 2012})}
DIRECTIONS = ["up", "right", "down", "left", "none"]
GHOST_NAMES = ["blinky", "pinky", "inky", "clyde"]


class Follower:
    def __init__(self, lines):
        self.lines = lines
        game, rules = GAMES.get(lines[0]["rules"], (lines[0]["rules"], {}))
        self.setup = Setup.of(game, lines[0].get("ghosts"), rules=rules)
        self.worlds = new_worlds(self.setup)  # of its own, since the tape is written into it
        self.states = np.zeros(1, STATE)
        self.world, self.state = self.worlds[0], self.states[0]
        self.x, self.y = self.world["x"].tolist(), self.world["y"].tolist()
        self.tape = self.world["tape"]
        self.tape["playing"] = True
        for outcomes in ("directions", "durations", "targets"):
            self.tape[outcomes] = NOT_DRAWN
        self.blank_tape = self.tape.tobytes()

    def follow(self):
        """Yields after the start and after each tick, once all has been compared."""
        for number, line in enumerate(self.lines):
            self.load_chance(number)
            if number:
                tick(self.worlds, self.states, DIRECTIONS.index(line["action"]))
            else:
                reset(self.worlds, self.states)
            assert not self.tape["missing"], f"tick {number} drew an unrecorded outcome"
            assert self.tape.tobytes() == self.blank_tape, f"tick {number} left one unused"
            assert self.seen() == self.expected(number), f"tick {number} differs"
            yield number

    def fields(self, names):
        return {name: self.state[name].item() for name in names.split()}


class MsPacmanFollower(Follower):
    def load_chance(self, number):
        chance = self.lines[number].get("chance", {"reverse": False, "ghosts": []})
        self.tape["reversal"] = chance["reverse"]
        for ghost, direction in enumerate(chance["ghosts"]):
            if direction is not None:
                self.tape["directions"][ghost] = DIRECTIONS.index(direction)

    def expected(self, number):
        return self.lines[number]["state"]

    def actor(self, actor):
        node = actor["node"]
        return {"x": self.x[node], "y": self.y[node], "dir": DIRECTIONS[actor["heading"]]}

    def seen(self):
        seen = self.fields(
            "tick level level_tick score lives over pills_left power_pills_left multiplier"
        )
        seen["pacman"] = self.actor(self.state["pacman"])
        seen["ghosts"] = [
            self.actor(ghost)
            | {"edible": ghost["edible"], "lair": ghost["away"]}
            | ({"dir": "none"} if ghost["must_choose"] else {})
            for ghost in self.state["ghosts"][:4]
        ]
        if self.setup.ghosts == "arcade":
            team = self.state["team"]
            seen["team"] = {name: team[name] for name in ("timer", "scatters", "chases")}
            seen["team"]["mode"] = "scatter" if team["scattering"] else "chase"
        return seen


class SpeedrunFollower(Follower):
    """A recorded state ends a round, but the engine rests after it has opened the next. So a tick
    takes the next line's chance, and shows that line's modes and the timers one lower."""

    def __init__(self, lines):
        super().__init__(lines)
        tiles = self.world["mazes"][0]["tile_count"]
        self.nodes = {tuple(self.tile(node)): node for node in range(tiles)}

    def load_chance(self, number):
        for line in self.lines[number + 1 : number + 2]:
            for name, outcomes in line["chance"].items():
                ghost = GHOST_NAMES.index(name)
                if "duration" in outcomes:
                    self.tape["durations"][ghost] = outcomes["duration"]
                if "target" in outcomes:
                    self.tape["targets"][ghost] = self.nodes[tuple(outcomes["target"])]

    def expected(self, number):
        closed = self.lines[number]["state"]
        if closed["over"]:
            return closed
        power_timer = max(closed["power_timer"] - 1, 0)
        ghosts = [
            ghost
            | {key: opened[key] for key in ("mode", "mode_timer", "target")}
            | {"scared": ghost["scared"] and power_timer > 0}
            for ghost, opened in zip(
                closed["ghosts"], self.lines[number + 1]["state"]["ghosts"], strict=True
            )
        ]
        return closed | {"power_timer": power_timer, "ghosts": ghosts}

    def tile(self, node):
        return [self.x[node] // TILE, self.y[node] // TILE]

    def actor(self, actor):
        x, y = self.tile(actor["node"])
        return {"x": x, "y": y, "dir": DIRECTIONS[actor["heading"]], "step": float(actor["step"])}

    def seen(self):
        seen = self.fields("tick score over won pills_left power_pills_left power_timer combo")
        seen["pacman"] = self.actor(self.state["pacman"])
        seen["ghosts"] = [
            self.actor(ghost)
            | {
                "mode": "scatter" if ghost["scattering"] else "chase",
                "mode_timer": ghost["mode_timer"],
                "target": self.tile(ghost["target"]),
                "scared": bool(ghost["edible"]),
                "revive": ghost["away"],
            }
            for ghost in self.state["ghosts"][:4]
        ]
        return seen


@compiled
def tick(worlds, states, action):
    engine.tick(worlds[0], states[0], action)


@compiled
def reset(worlds, states):
    engine.reset(worlds[0], states, 0, 0, 0, 0)


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def follow(lines):
    follower = (SpeedrunFollower if lines[0]["rules"] == "speedrun" else MsPacmanFollower)(lines)
    assert len(list(follower.follow())) == len(lines)


def test_there_are_recordings():
    assert TRACES, f"no *.jsonl.gz below {FOLDERS}"


@pytest.mark.parametrize("name", TRACES)
def test_recorded_game_is_reproduced(name):
    follow(read(TRACES[name]))


@pytest.mark.parametrize(("name", "bot"), [("starter-2", Starter), ("aggressive-1", NearestPill)])
def test_the_competitions_bots_choose_as_the_originals_did(name, bot):
    lines = read(COMMITTED / "competition" / f"{name}.jsonl.gz")
    follower = MsPacmanFollower(lines)
    game, player = Game(follower.setup), bot().player(follower.setup, 0, 0)
    for line, _ in zip(lines[1:], follower.follow(), strict=False):
        states_of(game)[0] = follower.state
        assert DIRECTIONS[player.act(game)] == line["action"]


def test_an_unused_outcome_fails():
    lines = read(COMMITTED / "mspacman" / "reckoning-3.jsonl.gz")
    lines[200]["chance"]["ghosts"][1] = "up"
    with pytest.raises(AssertionError, match="tick 200 left one unused"):
        follow(lines)


def test_a_missing_outcome_fails():
    lines = read(COMMITTED / "speedrun" / "013-evader-death.jsonl.gz")
    del lines[1]["chance"]["inky"]
    with pytest.raises(AssertionError, match="tick 0 drew an unrecorded outcome"):
        follow(lines)
