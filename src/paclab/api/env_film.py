"""`paclab.watch` for an environment: a GIF of the pictures that it draws itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from paclab.agents.agent import Agent
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write
from paclab.games.dice import MAX_SEED
from paclab.games.environment import EnvSetup
from paclab.games.environment_episode import Episode
from paclab.outputs import check_writable, output
from paclab.runs.episodes import play_episode
from paclab.settings import whole_number

PICTURES = "rgb_array"
MAX_FRAMES = 1000
"""All are held in memory. A longer episode is filmed from `start` on."""
USUAL_FRAMES_PER_SECOND = 30
SHORTEST_FRAME_MS = 20
"""Browsers slow shorter ones down."""


@dataclass(frozen=True, repr=False)
class FilmedEpisode:
    agent: str
    env: str
    seed: int
    index: int
    score: float
    steps: int
    frames: int

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return (
            f"{self.agent}: {self.env}, seed {self.seed}, episode {self.index}: return "
            f"{self.score:,g} in {self.steps:,} steps, {self.frames:,} frames drawn"
        )


def film_episode(
    agent: Agent,
    setup: EnvSetup,
    seed: int,
    index: int,
    out: PathLike | None,
    *,
    overwrite: bool = False,
    start: int = 0,
    stop: int | None = None,
) -> FilmedEpisode:
    """Episode `index` of `seed`, as `evaluate` plays it, from step `start` to `stop`."""
    from PIL import Image

    if out is None or Path(out).suffix.lower() != ".gif":
        raise PaclabError(f"{setup.env} has no window and no replays: give --out FILE.gif")
    start = whole_number("start", start, 0, MAX_SEED)
    last = start + MAX_FRAMES
    stop = last if stop is None else whole_number("stop", stop, start + 1, last)
    check_writable(out)
    frames = []
    with setup.opened() as env, _drawing(setup, env):
        episode = Episode(setup, env)

        def shoot() -> None:
            if start <= len(episode.actions) <= stop:
                frames.append(
                    Image.fromarray(env.render()).quantize(method=Image.Quantize.FASTOCTREE)
                )

        episode.on_step = shoot
        play_episode(agent, episode, seed, index)
        rate = env.metadata.get("render_fps") or USUAL_FRAMES_PER_SECOND
    steps = len(episode.actions)
    if not frames:
        raise PaclabError(f"--start {start} is too late: the episode has {steps:,} steps")
    with output(out, overwrite) as draft, atomic_write(draft) as file:
        timing = {"duration": max(1000 / rate, SHORTEST_FRAME_MS), "loop": 0}
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], **timing)
    return FilmedEpisode(agent.name, str(setup), seed, index, episode.score, steps, len(frames))


@contextmanager
def _drawing(setup: EnvSetup, env: Any) -> Iterator[None]:
    """Have the environment draw pictures, also one that was made without `render_mode`."""
    if PICTURES not in env.metadata.get("render_modes", ()):
        raise PaclabError(f"{setup.env} draws no pictures: its render_modes lack {PICTURES!r}")
    before, env.unwrapped.render_mode = env.unwrapped.render_mode, PICTURES
    try:
        yield
    finally:
        env.unwrapped.render_mode = before
