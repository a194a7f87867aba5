"""The replay's web page: its size, writing it, and showing a tick in Chromium."""

import random
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

from harness import Figure, command

SIXTEEN_LEVELS = ("dqn", "--game", "mspacman", "--rule", "lives=30")
JUMPS = 100
JUMP = """(share) => {
    const seek = document.getElementById("seek");
    seek.value = Math.round(share * seek.max);
    seek.dispatchEvent(new Event("input"));
    document.body.offsetHeight, player.picture.pen.getImageData(0, 0, 1, 1);  // finish the work
}"""


def figures():
    with tempfile.TemporaryDirectory() as folder:
        replay, page = Path(folder, "game.json"), Path(folder, "game.html")
        command("watch", *SIXTEEN_LEVELS, "--out", replay)
        command("watch", *SIXTEEN_LEVELS, "--out", page)  # compiles
        for name, subject in (("a replay", [replay]), ("dqn, with its values", SIXTEEN_LEVELS)):
            cost = command("watch", *subject, "--out", page, "--overwrite")
            name = f"The page of 16 levels, from {name}"
            yield Figure(name, cost.cpu, "CPU s", at_most=3, peak_mb=cost.peak_mb)
            yield Figure(f"{name}: size", page.stat().st_size / 1000, "kB", at_most=500)
        if program := shutil.which("chromium"):
            yield Figure(
                f"The slowest of {JUMPS} jumps in it",
                slowest_seek(program, page),
                "CPU ms",
                at_most=50,
            )


def slowest_seek(program, path):
    """In CPU milliseconds of the page's thread, the first jump to each maze included."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        tools = page.context.new_cdp_session(page)
        page.goto(f"{path.as_uri()}#tick=0")
        page.locator("#score").wait_for()
        tools.send("Performance.enable")
        page.wait_for_timeout(1000)
        clock, dice = [], random.Random(0)
        for _ in range(JUMPS + 1):
            metrics = tools.send("Performance.getMetrics")["metrics"]
            clock += [it["value"] for it in metrics if it["name"] == "ThreadTime"]
            page.evaluate(JUMP, dice.random())
        return 1000 * max(after - before for before, after in pairwise(clock))
