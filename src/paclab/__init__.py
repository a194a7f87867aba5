"""Train, compare and watch Pac-Man bots.

Each public name is imported on first use, so that `import paclab` and `paclab --help` are quick.
"""

from importlib import import_module
from typing import Any

from paclab.envs.registration import register
from paclab.errors import PaclabError
from paclab.version import __version__

_HOMES = {
    "Action": "mazes.directions",
    "Game": "games.game",
    "Agent": "agents.agent",
    "load": "agents.loading",
    "Evaluation": "runs.results",
    "evaluate": "api.evaluate",
    "train": "api.train",
    "inspect": "api.inspect",
    "View": "agents.own",
    "Replay": "runs.replay",
    "verify": "api.replays",
    "watch": "api.watch",
    "play": "api.watch",
    "tas": "api.tas",
    "compare": "studies.compare",
    "sweep": "studies.sweep",
    "tune": "studies.tune",
    "reproduce": "studies.reproduce",
}

__all__ = ["PaclabError", "__version__", *_HOMES]

register()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'paclab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"paclab.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
