"""`paclab reproduce thesis`."""

import csv
from pathlib import Path

from paclab.studies import thesis


def rows_of(name):
    return list(csv.DictReader(Path("report", name).read_text(encoding="utf-8").splitlines()))


def test_the_full_plan_is_the_thesiss():
    (plan,) = thesis.plans(quick=False, seeds=None).values()
    specs = [trial.spec for trial in plan.trials if trial.spec is not None]
    assert len(specs) == 5 * 5
    assert {(spec.budget.episodes, spec.setup.ghosts) for spec in specs} == {(10_000, "legacy")}


def test_the_quick_version_reports_every_figure_and_the_table(cli):
    printed = cli("reproduce", "thesis", "--quick", "--out", "report").stdout
    assert "quick version" in printed
    numbers = [n for path in Path("report").glob("figures-*.png") for n in path.stem.split("-")[1:]]
    assert set(numbers) == {f"5.{n}" for n in range(1, 11)}

    trials = rows_of("trials.csv")
    assert {row["status"] for row in trials} == {"ok"}

    def mean_score(variant):
        scores = [float(row["mean_score"]) for row in trials if row["variant"] == variant]
        return sum(scores) / len(scores)

    first = rows_of("table-5.1.csv")[0]
    assert (first["Experiment"], first["Published"]) == ("cbr thesis-1", "3438")
    assert abs(float(first["Ours"]) - mean_score("cbr thesis-1")) < 1e-6
    lead = mean_score("table thesis-1") - mean_score("random-turns")
    assert lead > 0
    assert abs(float(rows_of("claims.csv")[0]["Lead here"]) - lead) < 1e-6
