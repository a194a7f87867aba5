"""A replay as one web page, which draws recorded states and knows no rules."""

import base64
import functools
import html
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from importlib import resources
from typing import Any

import jinja2

from paclab.runs.replay import Replay
from paclab.view.drawing import art
from paclab.view.drawing.scene import Thought
from paclab.view.drawing.stage import Stage
from paclab.view.page.artwork import draw_artwork
from paclab.view.page.manner import window_manner
from paclab.view.page.recording import record_game

SCRIPTS = ("recording.js", "picture.js", "panel.js", "player.js")
COLOURS = ("BACKGROUND", "PANEL", "WHITE", "GREY", "YELLOW", "GREEN", "RED", "CYAN", "ORANGE")
FRAME_STYLE = "width:100%;max-width:880px;height:720px;border:0;border-radius:8px"


def replay_page(
    replay: Replay,
    *,
    crash: str = "",
    thoughts: Sequence[Thought | None] = (),
    start: int = 0,
    speed: float = 1,
    overlay: bool = True,
    playing: bool = True,
) -> str:
    """An HTML document. `crash` says why the game stops early; `thoughts` has one for each tick."""
    stage = Stage(replay.setup)
    game = record_game(replay, stage, thoughts)
    data = {
        "game": game | {"crash": crash or replay.crash},
        "manner": window_manner(replay.setup.rules),
        "opening": {"tick": start, "speed": speed, "overlay": overlay, "playing": playing},
    }
    pictures, data["art"] = draw_artwork(stage, game["mazes"], game["fruits"])
    return _template().render(
        replay=replay,
        outcome=game["outcome"],
        colours={name.lower(): getattr(art, name) for name in COLOURS},
        pictures={name: _base64(picture) for name, picture in pictures.items()},
        data=_packed(data),
    )


def replay_frame(
    replay: Replay, *, crash: str = "", thoughts: Sequence[Thought | None] = ()
) -> str:
    """The page as an element of another page, or of a notebook. It waits to be started."""
    # A single-quoted attribute leaves the page's many double quotes as short as they are.
    page = replay_page(replay, crash=crash, thoughts=thoughts, playing=False)
    source = page.replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;")
    title = html.escape(f"A game of {replay.player}")
    return (
        f'<iframe title="{title}" sandbox="allow-scripts" loading="lazy" style="{FRAME_STYLE}" '
        f"srcdoc='{source}'></iframe>"
    )


@dataclass(frozen=True, repr=False)
class ExplainedReplay(Replay):
    """A replay that shows itself in a notebook with the bot's reasons. Its file holds none."""

    thoughts: Sequence[Thought | None] = field(default=(), compare=False)

    @staticmethod
    def of(replay: Replay, thoughts: Sequence[Thought | None]) -> "ExplainedReplay":
        values = {it.name: getattr(replay, it.name) for it in fields(Replay)}
        return ExplainedReplay(**values, thoughts=thoughts)

    def _repr_html_(self) -> str:
        return replay_frame(self, thoughts=self.thoughts)


@functools.cache
def _template() -> jinja2.Template:
    folder = resources.files(__name__)
    page, style, *scripts = (
        folder.joinpath(name).read_text("utf-8")
        for name in ("page.html.jinja", "page.css", *SCRIPTS)
    )
    parts = {"style": style, "script": "\n".join(scripts)}
    return jinja2.Environment(autoescape=True).from_string(page, parts)


def _packed(data: dict[str, Any]) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return _base64(zlib.compress(text.encode(), zlib.Z_BEST_COMPRESSION))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
