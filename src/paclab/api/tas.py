"""`paclab.tas`."""

import math
from typing import Unpack

from paclab.agents.agent import Agent
from paclab.agents.search.guide import guide_for
from paclab.agents.search.tas import TasSearch
from paclab.api.replays import check_free
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.game import Game
from paclab.games.setup import Setup, SetupOptions, check_options
from paclab.runs.interrupts import deferred_interrupt
from paclab.runs.replay import Aid, Replay
from paclab.view.progress import show_progress

DEFAULT_SECONDS = 10.0


def tas(
    *,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    index: int = 0,
    guide: Agent | PathLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Replay:
    """Search for the fastest win of game `index` of a seed, for `seconds` of one core's time.

    The search knows the game's future, so the replay is labelled as tool-assisted. `guide` is a
    `dqn` agent to use in place of the shipped one. The replay is saved as `out`, if that is given.
    Ctrl-C ends the search with its best so far.
    """
    check_options(options)
    setup = Setup.of(**options)
    if not setup.rules.can_be_won:
        raise PaclabError(f"tas searches for the fastest win, and {setup.game} has none")
    if setup.team.outside:
        raise PaclabError(f"tas must foresee the ghosts, and no search may call {setup.ghosts}")
    check_seconds(seconds)
    if out is not None:
        check_free(out, overwrite)
    start = Game(setup, seed=seed, index=index)
    search = TasSearch(start, guide_for(setup, guide, setup.ghosts), seconds)
    with deferred_interrupt() as interrupted, show_progress("Searching", progress) as report:
        for share in search.run():
            report(share, lambda: f"best {len(search.best)} rounds" if search.best else "")
            if interrupted.is_set():
                break
    if search.best:
        replay = Replay.record(setup, seed, index, search.best, player="tas", aids=[Aid.SEARCH])
        if out is not None:
            replay.save(out, overwrite)
        return replay
    if interrupted.is_set():
        raise KeyboardInterrupt
    raise PaclabError(
        f"no win was found for {setup}: allow more seconds, an easier goal or a higher tick_limit"
    )


def check_seconds(seconds: float) -> None:
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise PaclabError(f"seconds must be a number above 0, not {seconds!r}")
