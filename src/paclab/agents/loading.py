"""Finding the agent that a user means: by name, run folder, file or Python object."""

import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from paclab.agents.agent import Agent, Origin
from paclab.agents.pieces import open_features
from paclab.agents.registry import KINDS, agent_class, stored_class
from paclab.agents.storage import read_stored
from paclab.errors import BUILT_IN, PaclabError, ambiguous, pick, unknown
from paclab.files import PathLike, beside, blaming, names_code, path_in, read_toml
from paclab.games.setup import DEFAULT_GAME, GAMES, Setup
from paclab.observations.feature_set import MissingFeatures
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
    features: str | None = None
    kind: str | None = None


def load(
    agent: AgentLike,
    *,
    game: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Any = None,
    kind: Any = None,
) -> Agent:
    """Open an agent: a built-in name, a run folder, an agent file, `file.py[:name]` or a TOML file.

    `game` chooses among shipped agents, of which each game has its own. `preset` and `settings`
    change the agent's settings. A file holds no code, so an agent that learnt with a user's
    `features`, or that is of a user's class (`kind`), needs those again. Others ignore them.
    """
    game = None if game is None else pick("game", game, GAMES)
    if isinstance(agent, str | os.PathLike):
        agent = _open(agent, game, kind)
    elif isinstance(agent, type) and issubclass(agent, Agent):
        agent = agent()
    elif not isinstance(agent, Agent):
        agent = resolve_name("paclab.agents.own.bots:wrap")(agent)
    elif agent.shipped and game not in (None, agent.setup.game):
        agent = built_in(agent.kind, game).configured(settings=_changes(agent))
    if features is not None and agent.features is not None:
        agent = _with_features(agent, features)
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
    return names_code(path) and path_in(path).is_file()


def read_agent(path: PathLike, kind: Any = None) -> Agent:
    header, arrays = read_stored(path, "agent")
    with blaming(path):
        kind, version = stored_class(header, kind), header["format_version"]
        stored = header.get("settings", {})
        settings = kind.settings_class.checked(
            kind.upgraded(version, stored) if isinstance(stored, dict) else stored
        )
        features = None if header.get("features") is None else MissingFeatures(header["features"])
        agent = kind.make(settings, kind.upgraded_arrays(version, settings, arrays), features)
        if header.get("observation") != agent.observation:
            raise PaclabError(
                f"it sees {header.get('observation')!r}, but this paclab's {kind.kind} sees "
                f"{agent.observation!r}; upgrade paclab"
            )
        if header.get("origin") is not None:
            agent.origin = Origin.checked(header["origin"])
            Setup.from_dict(agent.origin.setup)
    return agent


def built_in_name(source: Any, folder: Path = Path()) -> str | None:
    """The built-in agent that is meant, if any. A name that is also an agent's path is refused."""
    if not isinstance(source, str):
        return None
    name = source.strip().lower()
    if name.startswith(BUILT_IN):
        return pick("built-in agent", name.removeprefix(BUILT_IN), built_in_names())
    if name not in built_in_names():
        return None
    if may_be_agent(folder / source):
        raise ambiguous("agent", source)
    return name


def may_be_agent(path: Path) -> bool:
    """Whether it is a file or a run folder."""
    return path.is_file() or any(path.glob("*.safetensors"))


def path_name(path: PathLike) -> str:
    """A path as text that is not taken for a built-in agent."""
    text = os.fspath(path)
    return f"./{text}" if text.lower() in KINDS else text


def _with_features(agent: Agent, features: Any) -> Agent:
    given, known = open_features(features, agent.setup), agent.features
    assert given is not None and known is not None
    if given.digest != known.digest:
        raise PaclabError(
            f"{agent.name} learnt with the features {known.name} (digest {known.digest[:8]}), but "
            f"{given.name} are others, or have changed since (digest {given.digest[:8]}). Pass the "
            f"code as it was with --features, or train again"
        )
    return agent.remade(agent.settings, given)


def _open(source: PathLike, game: str | None, kind: Any) -> Agent:
    if name := built_in_name(source):
        return built_in(name, game)
    text = path_name(source) if isinstance(source, os.PathLike) else source
    name, path = text.strip().lower(), Path(text)
    if not name:
        raise PaclabError("the agent's name is empty: name an agent, a file or a run folder")
    if names_code(text):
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
        agent = read_agent(path, kind)
    elif (path / AGENT_FILE).exists():
        agent = read_agent(path / AGENT_FILE, kind)
    else:
        raise PaclabError(
            f"{path} holds no {AGENT_FILE}. If it is an unfinished run, go on with "
            f"`paclab train --resume --out {path}`"
        )
    agent.name = text
    return agent


def built_in(name: str, game: str | None = None) -> Agent:
    """The built-in agent of this name, whatever files there are."""
    if not KINDS[name].learns:
        return agent_class(name)()
    if not _shipped(name, game).exists():
        raise PaclabError(
            f"no {name} is shipped for {game}: train one with `paclab train {name} --game {game}`"
        )
    agent = read_agent(_shipped(name, game))
    agent.shipped = True
    return agent


def _shipped(name: str, game: str | None = None) -> Path:
    return SHIPPED / f"{name}-{game or DEFAULT_GAME}.safetensors"


def _changes(agent: Agent) -> dict[str, Any]:
    """The settings in which a shipped agent differs from its file."""
    stored = built_in(agent.kind, agent.setup.game).settings.as_dict()
    return {
        key: value for key, value in agent.settings.as_dict().items() if stored.get(key) != value
    }


def _read_choice(path: Path, game: str | None) -> Agent:
    values = read_toml(path)
    with blaming(path):
        choice = AgentChoice.checked(values)
        if Path(choice.agent).suffix.lower() == ".toml":
            raise PaclabError("`agent` cannot name another TOML file")
        folder, name = path.parent, choice.agent.strip().lower()
        source: PathLike = folder / choice.agent
        if built_in_name(choice.agent, folder):
            source = BUILT_IN + name.removeprefix(BUILT_IN)
        elif not name or (name in KINDS and not Path(source).exists()):
            source = name
        features, kind = beside(folder, choice.features), beside(folder, choice.kind)
        agent = load(source, game=game, features=features, kind=kind)
        settings = agent.settings_class.located(choice.settings, folder)
        agent = agent.configured(choice.preset, settings)
    agent.name = str(path)
    return agent
