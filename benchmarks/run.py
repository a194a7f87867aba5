"""Run the benchmarks: all of them, or those named, as in `python benchmarks/run.py games dqn`.

Each `bench_NAME.py` beside this file has a function `figures()` that yields `Figure`s. The exit
status is 1 if any figure misses its target.
"""

import sys
from importlib import import_module
from pathlib import Path

from harness import Figure


def row(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    target = ""
    if figure.at_least is not None:
        target = f"at least {figure.at_least:,}"
    elif figure.at_most is not None:
        target = f"at most {figure.at_most:,}"
    memory = "" if figure.peak_mb is None else f"{figure.peak_mb:,.0f} MB"
    verdict = " MISSED" if figure.missed else ""
    return f"| {figure.name} | {value} {figure.unit} | {target}{verdict} | {memory} |"


def main() -> None:
    found = sorted(Path(__file__).parent.glob("bench_*.py"))
    missed = False
    for name in sys.argv[1:] or [path.stem.removeprefix("bench_") for path in found]:
        print(f"\n## {name}\n\n| What | Measured | Target | Peak memory |\n|---|---|---|---|")
        for figure in import_module(f"bench_{name}").figures():
            print(row(figure), flush=True)
            missed |= figure.missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
