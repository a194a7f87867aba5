"""Finding the agent that a user means: by name, run folder, file or Python object."""

import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from paclab.agents.agent import Agent, Origin
from paclab.agents.registry import KINDS, agent_class
from paclab.agents.storage import read_stored
from paclab.errors import PaclabError, pick, unknown
from paclab.files import PathLike, blaming, read_toml
from paclab.games.setup import DEFAULT_GAME, GAMES, Setup
from paclab.settings import Settings

AGENT_FILE = "agent.safetensors"
"""Its name within a run folder."""
SHIPPED = Path(__file__).parent / "shipped"

AgentLike = Any
"""An `Agent`, a name or path that `load` takes, a function of a view, or an object with `act`."""


class AgentChoice(Settings):
    """A TOML file that names an agent and its settings."""

    noun = "key"

    agent: str
    preset: str | None = None
    settings: dict[str, Any] = {}


def load(
    agent: AgentLike,
    *,
    game: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Agent:
    """Open an agent: a built-in name, a run folder, an agent file, `file.py[:name]` or a TOML file.

    `game` chooses among shipped agents, of which each game has its own. `preset` and `settings`
    change the agent's settings.
    """
    game = None if game is None else pick("game", game, GAMES)
    if isinstance(agent, str | os.PathLike):
        agent = _open(agent, game)
    elif not isinstance(agent, Agent):
        agent = resolve_name("paclab.agents.own.bots:wrap")(agent)
    elif agent.shipped and game not in (None, agent.setup.game):
        agent = _built_in(agent.kind, game).configured(settings=_changes(agent))
    return agent.configured(preset, settings)


def built_in_names() -> list[str]:
    return [name for name, kind in KINDS.items() if not kind.learns or _shipped(name).exists()]


def is_python_file(source: Any) -> bool:
    """Whether loading it would run a user's code. A file that is not there is a mistake at once."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    if path.suffix.lower() == ".toml" and path.is_file():
        path = path.parent / str(read_toml(path).get("agent"))
    if ".py:" in path.name.lower():
        path = path.with_name(path.name.rpartition(":")[0])
    return path.suffix.lower() == ".py" and path.is_file()


def read_agent(path: PathLike) -> Agent:
    header, arrays = read_stored(path, "agent")
    with blaming(path):
        kind = agent_class(header.get("kind"))
        if header.get("observation") != kind.observation:
            raise PaclabError(
                f"it sees {header.get('observation')!r}, but this paclab's {kind.kind} sees "
                f"{kind.observation!r}; upgrade paclab"
            )
        agent = kind(kind.settings_class.checked(header.get("settings", {})), arrays)
        if header.get("origin") is not None:
            agent.origin = Origin.checked(header["origin"])
            Setup.from_dict(agent.origin.setup)
    return agent


def _open(source: PathLike, game: str | None) -> Agent:
    text = os.fspath(source)
    name = text.strip().lower()
    if isinstance(source, str) and name in built_in_names():
        return _built_in(name, game)
    path = Path(text)
    if path.suffix.lower() == ".py" or ".py:" in path.name.lower():
        return resolve_name("paclab.agents.own.bots:read_bot")(text)
    if not path.exists():
        if name in KINDS:
            raise PaclabError(f"{name} must be trained first: run `paclab train {name}`")
        if path.suffix or len(path.parts) > 1:
            raise PaclabError(f"{path}: no such agent file or run folder")
        raise unknown("agent", text, built_in_names())
    if path.suffix.lower() == ".toml" and path.is_file():
        return _read_choice(path, game)
    if path.suffix.lower() == ".txt" and path.is_file():
        agent = resolve_name("paclab.agents.neural:read_original")(path)
    elif not path.is_dir():
        agent = read_agent(path)
    elif (path / AGENT_FILE).exists():
        agent = read_agent(path / AGENT_FILE)
    else:
        raise PaclabError(
            f"{path} holds no {AGENT_FILE}. If it is an unfinished run, go on with "
            f"`paclab train --resume --out {path}`"
        )
    agent.name = text
    return agent


def _built_in(name: str, game: str | None) -> Agent:
    if not KINDS[name].learns:
        return agent_class(name)()
    agent = read_agent(_shipped(name, game))
    agent.shipped = True
    return agent


def _shipped(name: str, game: str | None = None) -> Path:
    return SHIPPED / f"{name}-{game or DEFAULT_GAME}.safetensors"


def _changes(agent: Agent) -> dict[str, Any]:
    """The settings in which a shipped agent differs from its file."""
    stored = _built_in(agent.kind, agent.setup.game).settings.as_dict()
    return {
        key: value for key, value in agent.settings.as_dict().items() if stored.get(key) != value
    }


def _read_choice(path: Path, game: str | None) -> Agent:
    values = read_toml(path)
    with blaming(path):
        choice = AgentChoice.checked(values)
        if Path(choice.agent).suffix.lower() == ".toml":
            raise PaclabError("`agent` cannot name another TOML file")
        is_name = choice.agent.lower() in KINDS
        source = choice.agent if is_name else path.parent / choice.agent
        agent = load(source, game=game, preset=choice.preset, settings=choice.settings)
    agent.name = str(path)
    return agent
