"""The replay's web page: its size, writing it, and showing a tick in Chromium."""

import shutil
import tempfile
from pathlib import Path

from harness import Figure, command

SIXTEEN_LEVELS = ("dqn", "--game", "mspacman", "--rule", "lives=30")
SLOWEST_SEEK = """() => {
    const seek = document.getElementById("seek"), pen = player.picture.pen;
    return Math.max(...Array.from({ length: 200 }, (_, n) => {
        const started = performance.now();
        seek.value = (n * 7919) % player.last;
        seek.dispatchEvent(new Event("input"));
        document.body.offsetHeight, pen.getImageData(0, 0, 1, 1);  // finish layout and drawing
        return performance.now() - started;
    }));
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
                "The slowest of 200 jumps in it", slowest_seek(program, page), "ms", at_most=50
            )


def slowest_seek(program, path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        page.goto(f"{path.as_uri()}#tick=0")
        page.locator("#score").wait_for()
        return page.evaluate(SLOWEST_SEEK)
