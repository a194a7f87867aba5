"""The cache of compiled code, on a copy of the package that the test may edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import paclab

FIRST_PILL = "import paclab; game = paclab.Game(); game.move('left'); print(game.score)"


def test_edited_rules_never_run_from_a_stale_cache(tmp_path):
    shutil.copytree(Path(paclab.__file__).parent, "paclab", ignore=shutil.ignore_patterns("*.pyc"))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": "."}

    def run():
        program = [sys.executable, "-B", "-c", FIRST_PILL]
        done = subprocess.run(program, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip(), "Compiling" in done.stderr

    assert run() == ("10", True)
    assert run() == ("10", False)

    # This file defines no compiled function, so Numba's own check would never notice it.
    records = Path("paclab/games/records.py")
    records.write_text(records.read_text().replace("= 10, 50, 200", "= 17, 50, 200"))
    assert run() == ("17", True)


def test_help_imports_nothing_heavy():
    program = [sys.executable, "-X", "importtime", "-m", "paclab", "--help"]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "matplotlib", "pygame", "pydantic", "scipy", "joblib"}


ONE_DRAW = """
import numpy as np
from paclab.games.dice import seed_dice
from paclab.games.records import DICE
dice = np.zeros(1, DICE)
seed_dice(dice[0], 1, 2, 3)
print(dice)
"""


def test_cached_code_that_is_cut_off_is_compiled_again(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", ONE_DRAW], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout, "Compiling" in done.stderr

    draw, _ = run()
    for path in tmp_path.rglob("*.nb[ic]"):
        os.truncate(path, 0)
    assert [run(), run()] == [(draw, True), (draw, False)]


MOVED_INTERNALS = """
import numba
from numba.core.compiler import CompileResult
numba.version_info = numba.version_info._replace(short=(9, 9))
del CompileResult._reduce
"""


def test_a_numba_whose_internals_have_moved_gives_the_same_results(tmp_path):
    def run(program):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout, "compiles slowly" in done.stderr

    assert run(MOVED_INTERNALS + ONE_DRAW) == (run(ONE_DRAW)[0], True)
    assert not run(MOVED_INTERNALS.replace("del ", "") + ONE_DRAW)[1]
