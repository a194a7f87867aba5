"""`paclab reproduce paper`."""

from pathlib import Path

from paclab.studies import paper
from paclab.studies.trials.findings import Findings
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.plan import Plan


def test_the_plan_has_the_papers_values_and_sizes():
    (plan,) = paper.plans(quick=False, seeds=None).values()
    assert len(plan.variants) == 9 + 9 + 4 + 4 + 8 + 8 + 8
    assert len({trial.key for trial in plan.trials}) == 50 - 6  # the defaults are in all seven
    for trial in plan.trials:
        sizes = trial.spec.budget.episodes, trial.spec.settings.candidate_games
        assert (*sizes, trial.test_games) == (5000, 1000, 5000)


def test_the_report_picks_the_fastest_single_win_not_the_most_wins():
    (plan,) = paper.plans(quick=False, seeds=None).values()
    outcomes = {trial.key: Outcome(status="ok", figures={"win_rate": 0}) for trial in plan.trials}
    keys = {variant.name: variant.trials[0].key for variant in plan.variants}
    for name, rounds, rate in (("layers=2", 675, 0.001), ("layers=4", 700, 0.5)):
        figures = {"best_win_ticks": rounds, "win_rate": rate, "median_win_ticks": 900}
        outcomes[keys[name]] = Outcome(status="ok", figures=figures)
    outcomes[keys["units=200"]] = Outcome(status="diverged", message="it blew up")
    text = " ".join(str(paper.report({"all": Findings.of(plan, outcomes)}, quick=False)).split())
    assert "hidden layers 2 640 2 675 - 0.10% 900" in text
    assert "Our fastest win took 50.0 s (675 rounds, layers=2)" in text
    assert "43 s, but that was set on another implementation" in text
    assert "it blew up" in text


def test_the_quick_version_writes_figures_6_to_12(cli):
    result = cli("reproduce", "paper", "--quick", "--out", "study")
    assert "quick version" in result.stdout and "diverged" not in result.stdout
    assert {path.stem for path in Path("study").glob("*.png")} == {
        f"figure-{number}" for number in range(6, 13)
    }
    assert len(Path("study/figure-7.csv").read_text().splitlines()) == 1 + 9


def test_the_future_work_file_covers_both_teams_and_both_games():
    plan = Plan.read(Path(__file__).parents[2] / "examples" / "paper-future-work.toml")
    played = {(trial.setup.game, trial.setup.ghosts) for trial in plan.trials}
    assert played == {("speedrun", "personalities"), ("speedrun", "plain"), ("mspacman", "legacy")}
