"""Options that mean the same in every command, and printing that follows `--json`."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from typer import Argument, Option

from paclab.errors import PaclabError

PLAYED = "What is played"

AgentName = Annotated[
    str,
    Argument(
        metavar="AGENT",
        help="A name from `paclab list`, a run folder, an agent file, FILE.py:NAME or a TOML file.",
    ),
]
GameName = Annotated[
    str | None,
    Option(
        "--game",
        metavar="GAME",
        help="speedrun, mspacman or atari. By default speedrun, or what an agent learnt.",
        rich_help_panel=PLAYED,
    ),
]
Ghosts = Annotated[
    str | None,
    Option(
        "--ghosts",
        metavar="TEAM",
        help="A name from `paclab list`, or FILE.py:NAME.",
        rich_help_panel=PLAYED,
    ),
]
MazeName = Annotated[
    str | None,
    Option(
        "--maze",
        metavar="NAME|FILE",
        help="A built-in maze, random:SEED or a layout.",
        rich_help_panel=PLAYED,
    ),
]
RuleChanges = Annotated[
    list[str] | None,
    Option(
        "--rule",
        metavar="KEY=VALUE",
        help="Change a rule; see `paclab list GAME`. May be repeated.",
        rich_help_panel=PLAYED,
    ),
]
EnvName = Annotated[
    str | None,
    Option(
        "--env",
        metavar="ID|FILE.py:NAME",
        help="A Gymnasium environment in place of a game, for cbr and table.",
        rich_help_panel=PLAYED,
    ),
]
Emulator = Annotated[
    bool,
    Option("--emulator", help="Play the real Atari cartridge, in ALE.", rich_help_panel=PLAYED),
]
FeaturesName = Annotated[
    str | None,
    Option("--features", metavar="FILE.py:NAME", help="Your own features; a file holds no code."),
]
KindName = Annotated[
    str | None,
    Option("--kind", metavar="FILE.py:NAME", help="Your own class of agent, to open its files."),
]
PresetName = Annotated[
    str | None, Option("--preset", metavar="NAME", help="Named settings; see `paclab list AGENT`.")
]
SettingChanges = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; see `paclab list AGENT`."),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same games.")]
Games = Annotated[int, Option("--games", metavar="N", help="How many games to play.")]
Jobs = Annotated[
    int | None, Option("--jobs", metavar="N", help="Cores to use; by default all of them.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]


def overwriting(what: str, panel: str | None = None) -> Any:
    """The option `--overwrite`, for a command that writes a `what` to `--out`."""
    return Option("--overwrite", help=f"Replace the {what} in --out.", rich_help_panel=panel)


def assignments(texts: list[str] | None) -> dict[str, str]:
    """`["lives=1"]` as `{"lives": "1"}`. The setting's own type reads the text later."""
    values = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise PaclabError(f"expected KEY=VALUE, such as lives=1, but got {text!r}")
        values[key.strip().lower().replace("-", "_")] = value.strip()
    return values


def setup_options(
    game: str | None,
    ghosts: str | None,
    maze: str | None,
    rules: list[str] | None,
    env: str | None = None,
) -> dict[str, Any]:
    options = {"game": game, "ghosts": ghosts, "maze": maze, "rules": assignments(rules)}
    return options if env is None else options | {"env": env}


def print_result(result: Any, as_json: bool) -> None:
    """Print anything that has `as_dict` and a readable `str`."""
    print(json_text(result.as_dict()) if as_json else result)


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False)


def print_table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    first, *others = map(Text, header)
    columns = [Column(first, no_wrap=True), *(Column(name, overflow="fold") for name in others)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console().print(table, "")
