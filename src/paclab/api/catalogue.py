"""What there is to choose from: the content of `paclab list`."""

from typing import Any

from paclab.agents.loading import built_in_names
from paclab.agents.registry import KINDS, LEARNERS, agent_class
from paclab.errors import pick
from paclab.games.setup import GAMES, Setup
from paclab.games.teams.registry import team_names
from paclab.mazes.builtin import MAZE_NAMES
from paclab.settings import Settings

BOUNDS = {
    "minimum": "",
    "exclusiveMinimum": "above ",
    "maximum": "to ",
    "exclusiveMaximum": "to below ",
}


def overview() -> dict[str, Any]:
    return {
        "games": {
            name: {"ghosts": list(team_names(name)), "mazes": list(rules.default_mazes)}
            for name, rules in GAMES.items()
        },
        "mazes": list(MAZE_NAMES),
        "agents": {name: KINDS[name].summary for name in built_in_names()},
        "learners": {name: KINDS[name].summary for name in LEARNERS},
    }


def details(topic: str, game: str | None = None) -> dict[str, Any]:
    """A game's rules, or an agent's settings and presets with their defaults for `game`."""
    topic = pick("game or agent", topic, [*GAMES, *KINDS])
    if topic in GAMES:
        return {"rules": _describe(GAMES[topic]())}
    kind = agent_class(topic)
    learner = kind.learner_class
    defaults: dict[str, Any] = {}
    if learner is not None:
        setup = Setup.of(game)
        defaults |= learner.default_settings(setup)
        defaults |= learner.settings_for_budget(learner.default_budget(setup), {})
    return {
        "settings": _describe(kind.settings_class.checked(defaults)),
        "presets": {name: preset.summary for name, preset in kind.presets.items()},
    }


def _describe(defaults: Settings) -> dict[str, dict[str, Any]]:
    values = defaults.model_dump(mode="json")
    schemas = defaults.model_json_schema()["properties"]
    return {
        name: {
            "default": values[name],
            "range": _range(schemas[name]),
            "help": " ".join((field.description or "").split()),
        }
        for name, field in type(defaults).model_fields.items()
    }


def _range(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(filter(None, map(_range, schema["anyOf"])))
    if "enum" in schema or "const" in schema:
        return ", ".join(map(str, schema.get("enum") or [schema["const"]]))
    if schema.get("type") == "boolean":
        return "true, false"
    return " ".join(f"{word}{schema[key]:,.16g}" for key, word in BOUNDS.items() if key in schema)
