"""`paclab list`."""

from typing import Annotated, Any

from typer import Argument

from paclab.cli import options


def command(
    topic: Annotated[
        str | None,
        Argument(metavar="[GAME|AGENT]", help="Show this game's rules or this agent's settings."),
    ] = None,
    game: options.GameName = None,
    as_json: options.AsJson = False,
) -> None:
    """List the games, ghost teams, mazes, agents, rules and settings."""
    from paclab.api import catalogue

    found = catalogue.overview() if topic is None else catalogue.details(topic, game)
    if as_json:
        print(options.json_text(found))
    elif topic is None:
        _print_overview(found)
    else:
        _print_details(found)


def _print_overview(found: dict[str, Any]) -> None:
    games = [
        (name, ", ".join(game["ghosts"]), ", ".join(game["mazes"]))
        for name, game in found["games"].items()
    ]
    options.print_table(("Game", "Ghost teams (the first is the default)", "Mazes"), games)
    options.print_table(("Agent", "Ready to play"), found["agents"].items())
    options.print_table(("Learner", "For `paclab train`"), found["learners"].items())
    print("`paclab list GAME` shows its rules, and `paclab list AGENT` its settings.")


def _print_details(found: dict[str, Any]) -> None:
    option, entries = (
        ("--rule", found["rules"]) if "rules" in found else ("--set", found["settings"])
    )
    if not entries:
        print("It has no settings.")
        return
    rows = [(name, *entry.values()) for name, entry in entries.items()]
    options.print_table((option, "Default", "Range", "Meaning"), rows)
    if found.get("presets"):
        options.print_table(("--preset", "Meaning"), found["presets"].items())
