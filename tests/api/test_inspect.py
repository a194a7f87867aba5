"""`paclab inspect`."""

import csv
import json
from pathlib import Path

import pytest

import paclab
from paclab import PaclabError
from paclab.agents.cases import Table
from paclab.agents.cases.base import new_base, stored_cases
from paclab.agents.cases.pacman.learner import pacman_kind
from paclab.agents.cases.settings import CbrSettings, TableSettings
from paclab.runs.match import Match

THESIS_CBR = Path(__file__).parents[1] / "fixtures" / "cbr-thesis-1.safetensors"


def describe(settings, features):
    return pacman_kind(settings, None).describe(features, [])


def test_any_agent_shows_its_kind_settings_and_origin(cli, small_dqn):
    found = json.loads(cli("inspect", small_dqn.run.folder, "--json").stdout)
    assert (found["kind"], found["most_used"]) == ("dqn", [])
    assert found["settings"] == small_dqn.settings.as_dict()
    assert found["origin"]["decisions"] == small_dqn.run.decisions
    assert cli("inspect", "random").stdout == "random: a random agent\n"


def test_the_summary_agrees_with_the_export(cli):
    found = json.loads(cli("inspect", THESIS_CBR, "--top", 3, "--csv", "c.csv", "--json").stdout)
    rows = list(csv.DictReader(Path("c.csv").read_text().splitlines()))
    uses = sorted((int(row["uses"]) for row in rows), reverse=True)
    assert found["facts"]["cases"] == len(rows)
    assert found["facts"]["retrievals"] == sum(uses) == found["origin"]["decisions"]
    assert [case["uses"] for case in found["most_used"]] == uses[:3]
    first = found["most_used"][0]
    row = rows[first["number"]]
    assert (row["words"], float(row["value_left"])) == (first["words"], first["values"][3])
    assert int(row["ghosts_right"]) == first["features"][5]
    assert first["words"] in cli("inspect", THESIS_CBR).stdout


def test_the_thesiss_example_in_words():
    figure_4_7 = [-1, 3, 3, 3, -1, 3, 3, 2, -1, 4, 4, 4, -1, -1, -1, -1, -1, 2, 2, 2]
    settings = TableSettings(cases="thesis", groups="ghosts,edible_ghosts")
    expected = "ghosts: right medium, down medium, left close; edible ghosts: none"
    assert describe(settings, figure_4_7) == expected


def test_a_direction_case_in_words():
    assert describe(
        CbrSettings(cases="direction", crowd_weight=1), [0, 4, 0, 0, 1, 0, 4, 0, 7]
    ) == (
        "ghost within 4 tiles; at the junction about 5 tiles late; cut off; "
        "the pack within 12 tiles; a detour; turning back"
    )


def test_the_advice_is_what_the_agent_does_and_the_viewer_shows():
    inspection = paclab.inspect("cbr", game="mspacman")
    match = Match(inspection.agent, inspection.agent.setup)
    for _ in range(30):
        advice = inspection.advice(match.game)
        assert [found.direction for found in advice.retrievals] == list(match.game.legal_actions)
        assert advice.chosen.value == max(found.value for found in advice.retrievals)
        assert 0.5 < advice.chosen.similarity <= 1
        assert match.player.act(match.game) == advice.action
        assert match.player.values[advice.action] == pytest.approx(
            sum(inspection.agent.case(n).values[0] * it for n, it in advice.chosen.shares.items())
        )
        lines = match.player.explain(match.game).splitlines()
        assert lines[0] == f"advice: {advice.action}"
        assert max(map(len, lines)) <= 34
        match.game.move(advice.action)


def test_a_position_is_named_by_its_tick_or_by_a_replay(cli):
    played = paclab.evaluate(THESIS_CBR, games=2, seed=3, record=True)
    paclab.Replay.record(played.setup, 3, 1, played.actions[1], player="cbr").save("game.json")
    own = cli("inspect", THESIS_CBR, "--seed", 3, "--index", 1, "--tick", 150, "--json").stdout
    assert (
        own == cli("inspect", THESIS_CBR, "--replay", "game.json", "--tick", 150, "--json").stdout
    )
    assert own != cli("inspect", THESIS_CBR, "--tick", 0, "--json").stdout
    assert "retrieved: pills:" in cli("inspect", THESIS_CBR, "--tick", 150).stdout


def test_a_table_says_when_it_does_not_know_a_state():
    settings = TableSettings()
    kind = pacman_kind(settings, None)
    inspection = paclab.inspect(Table(settings, stored_cases(new_base(kind), kind)))
    advice = inspection.advice(paclab.Game())
    assert advice.chosen.case is None
    assert "unknown" in str(advice)
    assert inspection.facts["cases"] == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["random", "--csv", "c.csv"], "no cases to export"),
        (["random", "--tick", 5], "no case to retrieve"),
        ([THESIS_CBR, "--tick", 10**6], "the game ended at tick"),
        ([THESIS_CBR, "--index", 2], "--tick"),
        ([THESIS_CBR, "--tick", 1, "--replay", "game.json", "--seed", 2], "has its own"),
        ([THESIS_CBR, "--top", -1], "top must be"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, complaint):
    assert complaint in cli("inspect", *arguments, status=2).stderr


def test_a_position_must_be_a_game():
    with pytest.raises(PaclabError, match="a position is a"):
        paclab.inspect(THESIS_CBR).advice("left")
