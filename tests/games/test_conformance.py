"""Follow games recorded on the two original simulators: every field of every tick."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest

from paclab.games import engine
from paclab.games.records import NOT_DRAWN, STATE
from paclab.games.setup import Setup, new_worlds
from paclab.games.speedrun import tick as speedrun
from paclab.jit import compiled
from paclab.mazes.maze import TILE

COMMITTED = Path(__file__).parents[1] / "traces"
FOLDER = Path(os.environ.get("PACLAB_TRACES") or COMMITTED)
TRACES = sorted(FOLDER.rglob("*.jsonl.gz"))
DIRECTIONS = ["up", "right", "down", "left", "none"]
GHOST_NAMES = ["blinky", "pinky", "inky", "clyde"]


class Follower:
    def __init__(self, first_line):
        setup = Setup.of(first_line["rules"], first_line.get("ghosts"))
        self.team = setup.ghosts
        # A world of its own, since the tape is written into it.
        self.worlds = new_worlds(setup)
        self.states = np.zeros(1, STATE)
        self.world, self.state = self.worlds[0], self.states[0]
        self.x, self.y = self.world["x"].tolist(), self.world["y"].tolist()
        engine.reset(self.world, self.states, 0, 0, 0, 0)
        self.tape = self.world["tape"]
        self.tape["playing"] = True
        for outcomes in ("directions", "durations", "targets"):
            self.tape[outcomes] = NOT_DRAWN
        self.blank_tape = self.tape.tobytes()

    def fields(self, names):
        return {name: self.state[name].item() for name in names.split()}


class MsPacmanFollower(Follower):
    def play(self, action, chance):
        self.tape["reversal"] = chance["reverse"]
        for number, direction in enumerate(chance["ghosts"]):
            if direction is not None:
                self.tape["directions"][number] = DIRECTIONS.index(direction)
        tick(self.worlds, self.states, action)

    def actor(self, actor):
        node = actor["node"]
        return {"x": self.x[node], "y": self.y[node], "dir": DIRECTIONS[actor["heading"]]}

    def seen(self):
        seen = self.fields(
            "tick level level_tick score lives over pills_left power_pills_left multiplier"
        )
        seen["pacman"] = self.actor(self.state["pacman"])
        seen["ghosts"] = [
            self.actor(ghost) | {"edible": ghost["edible"], "lair": ghost["away"]}
            for ghost in self.state["ghosts"][:4]
        ]
        if self.team == "arcade":
            team = self.state["team"]
            seen["team"] = {name: team[name] for name in ("timer", "scatters", "chases")}
            seen["team"]["mode"] = "scatter" if team["scattering"] else "chase"
        return seen


class SpeedrunFollower(Follower):
    def __init__(self, first_line):
        super().__init__(first_line)
        speedrun.place(self.world, self.state)  # recordings start before round 1 is opened
        tiles = self.world["mazes"][0]["tile_count"]
        self.nodes = {tuple(self.tile(node)): node for node in range(tiles)}

    def play(self, action, chance):
        for name, outcomes in chance.items():
            number = GHOST_NAMES.index(name)
            if "duration" in outcomes:
                self.tape["durations"][number] = outcomes["duration"]
            if "target" in outcomes:
                self.tape["targets"][number] = self.nodes[tuple(outcomes["target"])]
        play_round(self.worlds, self.states, action)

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
                "target": self.tile(ghost["target"]) if seen["tick"] else None,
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
def play_round(worlds, states, action):
    speedrun.open_round(worlds[0], states[0])
    speedrun.close_round(worlds[0], states[0], action)


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def follow(lines):
    first, *ticks = lines
    follower = {"mspacman": MsPacmanFollower, "speedrun": SpeedrunFollower}[first["rules"]](first)
    assert follower.seen() == first["state"]
    for number, line in enumerate(ticks, 1):
        follower.play(DIRECTIONS.index(line["action"]), line["chance"])
        assert not follower.tape["missing"], f"tick {number} drew an unrecorded outcome"
        assert follower.tape.tobytes() == follower.blank_tape, f"tick {number} left one unused"
        assert follower.seen() == line["state"], f"tick {number} differs"


def test_there_are_recordings():
    assert TRACES, f"no *.jsonl.gz below {FOLDER}"


@pytest.mark.parametrize("path", TRACES, ids=lambda path: str(path.relative_to(FOLDER)))
def test_recorded_game_is_reproduced(path):
    follow(read(path))


def test_an_unused_outcome_fails():
    lines = read(COMMITTED / "mspacman" / "reckoning-3.jsonl.gz")
    lines[200]["chance"]["ghosts"][1] = "up"
    with pytest.raises(AssertionError, match="tick 200 left one unused"):
        follow(lines)


def test_a_missing_outcome_fails():
    lines = read(COMMITTED / "speedrun" / "013-evader-death.jsonl.gz")
    del lines[1]["chance"]["inky"]
    with pytest.raises(AssertionError, match="tick 1 drew an unrecorded outcome"):
        follow(lines)
