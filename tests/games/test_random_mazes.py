import os
import subprocess
import sys
from pathlib import Path


def test_rules_and_observations_stay_in_bounds_on_any_maze():
    """Bounds checks must be on before Numba is imported, hence a process of its own."""
    program = [sys.executable, Path(__file__).parents[1] / "random_mazes.py"]
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run(program, env=checked, capture_output=True, text=True)
    assert result.stdout == "all in bounds\n", result.stderr
