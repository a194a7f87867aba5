"""What the paper reports: for each setting that it varied, the value with the fastest win."""

from typing import NamedTuple

from paclab.games.speedrun.rules import SpeedrunRules

CITATION = "Santos Junior and Souza (2018)"
HUMAN_RECORD_SECONDS = 43


class Result(NamedTuple):
    figure: int
    experiment: int
    factor: str
    subject: str
    value: float
    rounds: int


RESULTS = (
    Result(6, 1, "learning_rate", "learning rate", 1e-7, 834),
    Result(7, 1, "discount", "discount", 0.7, 635),
    Result(8, 2, "layers", "hidden layers", 2, 640),
    Result(9, 2, "units", "units a layer", 200, 749),
    Result(10, 3, "pill_reward", "pill reward", 20, 584),
    Result(11, 3, "power_pill_reward", "power pill reward", 400, 599),
    Result(12, 4, "ghost_reward", "ghost reward", 3500, 959),
)


def seconds(rounds: float) -> float:
    return rounds / SpeedrunRules.ticks_per_second
