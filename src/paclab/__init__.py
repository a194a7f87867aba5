"""Train, compare and watch Pac-Man bots.

Each public name is imported on first use, so that `import paclab` and `paclab --help` are quick.
Importing paclab also registers its Gymnasium environments.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from paclab import hooks
from paclab.envs.registration import register
from paclab.errors import PaclabError
from paclab.version import __version__

if TYPE_CHECKING:  # the same names as in _HOMES, for type checkers and editors
    from paclab.agents.agent import Agent as Agent
    from paclab.agents.loading import load as load
    from paclab.agents.own.bot_view import View as View
    from paclab.agents.own.decorator import fast as fast
    from paclab.api.evaluate import evaluate as evaluate
    from paclab.api.inspect import inspect as inspect
    from paclab.api.play import play as play
    from paclab.api.replays import verify as verify
    from paclab.api.tas import tas as tas
    from paclab.api.train import train as train
    from paclab.api.watch import watch as watch
    from paclab.envs.extras import parallel_env as parallel_env
    from paclab.envs.extras import sb3_env as sb3_env
    from paclab.games.game import Game as Game
    from paclab.mazes.directions import Action as Action
    from paclab.mazes.generator import random_maze as random_maze
    from paclab.runs.controller import Controller as Controller
    from paclab.runs.emulator import AtariPlayer as AtariPlayer
    from paclab.runs.replay import Replay as Replay
    from paclab.runs.results import Evaluation as Evaluation
    from paclab.studies.compare.comparison import compare as compare
    from paclab.studies.leaderboard import leaderboard as leaderboard
    from paclab.studies.reproduce import reproduce as reproduce
    from paclab.studies.sweep.study import sweep as sweep
    from paclab.studies.tune.study import tune as tune

_HOMES = {
    "Action": "mazes.directions",
    "Game": "games.game",
    "Agent": "agents.agent",
    "load": "agents.loading",
    "Evaluation": "runs.results",
    "evaluate": "api.evaluate",
    "train": "api.train",
    "inspect": "api.inspect",
    "View": "agents.own.bot_view",
    "Replay": "runs.replay",
    "verify": "api.replays",
    "watch": "api.watch",
    "play": "api.play",
    "tas": "api.tas",
    "compare": "studies.compare.comparison",
    "leaderboard": "studies.leaderboard",
    "sweep": "studies.sweep.study",
    "tune": "studies.tune.study",
    "reproduce": "studies.reproduce",
    "sb3_env": "envs.extras",
    "parallel_env": "envs.extras",
    "random_maze": "mazes.generator",
    "Controller": "runs.controller",
    "AtariPlayer": "runs.emulator",
    "fast": "agents.own.decorator",
}

__all__ = ["PaclabError", "__version__", *_HOMES]

hooks.load_team.location = "paclab.agents.own.teams:load_team"
hooks.replay_html.location = "paclab.view.page:replay_frame"
hooks.game_png.location = "paclab.view.renderer:game_png"
hooks.find_observer.location = "paclab.api.observers:find_observer"
hooks.load_named.location = "paclab.agents.own.sources:load_named"
register()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'paclab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"paclab.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
