"""Agent files and checkpoints: whole ones open, and every other kind is refused."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import save_file

import paclab
from paclab import PaclabError
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

FIXTURES = Path(__file__).parents[1] / "fixtures"
AGENT = FIXTURES / "dqn-agent-v1.safetensors"
CHECKPOINT = FIXTURES / "dqn-checkpoint-v1.safetensors"
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(path):
    with safe_open(path, "numpy") as file:
        arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        return json.loads(file.metadata()["paclab"]), arrays


def write(header, arrays):
    save_file(arrays, "edited.safetensors", {"paclab": json.dumps(header)})
    return "edited.safetensors"


def test_a_version_1_agent_values_a_position_as_it_did():
    game = paclab.Game()
    for action in ["left"] * 7 + ["up"] * 17 + ["left"] * 3:
        game.move(action)
    player = paclab.load(AGENT).player(game.setup, 0, 0)
    player.act(game)
    assert player.values == pytest.approx({1: -1300.17, 3: -1445.46}, abs=0.05)


def test_a_version_1_checkpoint_goes_on():
    training = Training.load(CHECKPOINT)
    assert np.array_equal(training.agent().arrays["output.weight"], read(AGENT)[1]["output.weight"])
    before = training.counts()["decisions"]
    training.advance()
    assert training.counts()["decisions"] > before > 0


def test_saving_and_loading_changes_nothing(small_dqn):
    small_dqn.save("new/bot.safetensors")
    loaded = paclab.load("new/bot.safetensors")
    assert (loaded.settings, loaded.origin) == (small_dqn.settings, small_dqn.origin)
    assert np.array_equal(
        paclab.evaluate(loaded, games=20).results, small_dqn.run.evaluation.results
    )


def test_a_toml_file_names_an_agent_with_settings():
    Path("quick.toml").write_bytes(
        b'\xef\xbb\xbfagent = "MCTS" \r\n\r\n[settings]\r\nbudget = 7\r\n'
    )
    assert paclab.load("quick.toml").settings.budget == 7
    Path("bad.toml").write_text('agent = "mcts"\n[settings]\nbudgte = 7')
    with pytest.raises(PaclabError, match=r"bad\.toml: .*did you mean 'budget'"):
        paclab.load("bad.toml")


def test_a_shipped_agent_follows_the_game():
    by_name = paclab.evaluate("dqn", game="mspacman", games=4)
    loaded = paclab.evaluate(paclab.load("dqn"), game="mspacman", games=4)
    assert by_name.mean_score == loaded.mean_score > 45_000


@pytest.mark.parametrize(
    "content", [b"", b"hello", pickle.dumps({}), AGENT.read_bytes()[:50], AGENT.read_bytes()[:-4]]
)
def test_cut_off_and_foreign_files_are_refused(content):
    Path("bot.safetensors").write_bytes(content)
    with pytest.raises(PaclabError, match=r"bot\.safetensors: cut off, damaged or not a paclab"):
        paclab.load("bot.safetensors")


def test_other_safetensors_files_are_refused():
    save_file({"weight": np.zeros(3)}, "other.safetensors")
    with pytest.raises(PaclabError, match="from another program"):
        paclab.load("other.safetensors")
    with pytest.raises(PaclabError, match="checkpoint file, not a paclab agent"):
        paclab.load(CHECKPOINT)


@pytest.mark.parametrize(
    ("header_changes", "array_changes", "message"),
    [
        ({"format_version": 3}, {}, "upgrade paclab"),
        ({"observation": "features/99"}, {}, "upgrade paclab"),
        ({"kind": "os.system"}, {}, "unknown kind of agent"),
        ({"settings": {"units": 1000}}, {}, "the settings call for"),
        ({}, {"output.bias": np.array([np.nan], "f4")}, "NaN"),
        ({}, {"output.bias": np.zeros(1, "f8")}, "the settings call for float32"),
    ],
)
def test_impossible_agents_are_refused(header_changes, array_changes, message):
    header, arrays = read(AGENT)
    with pytest.raises(PaclabError, match=message):
        paclab.load(write(header | header_changes, arrays | array_changes))


@pytest.mark.parametrize(
    "field", ["pacman.node", "ghosts.node", "ghosts.target", "ghosts.heading", "maze", "level"]
)
@pytest.mark.parametrize("value", [-1, 127])
def test_impossible_positions_in_a_checkpoint_are_refused(field, value):
    header, arrays = read(CHECKPOINT)
    array = arrays[f"states.{field}"]
    array[...] = value * (1 if array.itemsize == 1 else 10)
    with pytest.raises(PaclabError, match="impossible"):
        Training.load(write(header, arrays))


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=5), inner, max_size=2)
    ),
    max_leaves=4,
)


def places(value):
    for key, inner in value.items():
        yield value, key
        if isinstance(inner, dict):
            yield from places(inner)


@in_one_folder
@given(st.data())
@pytest.mark.parametrize(("path", "opener"), [(AGENT, paclab.load), (CHECKPOINT, Training.load)])
def test_any_edit_of_a_header_opens_or_is_refused(path, opener, data):
    header, arrays = read(path)
    table, key = data.draw(st.sampled_from(list(places(header))))
    table[key] = data.draw(JSON)
    try:
        opened = opener(write(header, arrays))
    except PaclabError as error:
        assert str(error).startswith("edited.safetensors: ")
    else:
        agent = opened.agent() if isinstance(opened, Training) else opened
        assert paclab.evaluate(agent, games=1, rules={"tick_limit": 50}).max_ticks > 0


@in_one_folder
@given(
    st.sampled_from(["learner", "game", "seed", "decisions", "rules", "settings", "start"]), JSON
)
def test_any_request_makes_a_spec_or_is_refused(key, value):
    try:
        spec = RunSpec.of({key: value})
    except PaclabError as error:
        assert str(error)
    else:
        assert RunSpec.of(spec.as_dict()) == spec


@pytest.mark.parametrize("name", ["dqn-agent-v1", "neural-v1", "cbr-thesis-1"])
def test_a_file_whose_second_half_is_zeros_is_refused(name):
    old = FIXTURES / f"{name}.safetensors"
    paclab.load(old).save("new")
    for whole in (old.read_bytes(), Path("new").read_bytes()):
        half = len(whole) // 2
        Path("zeroed").write_bytes(whole[:half].ljust(len(whole), b"\0"))
        with pytest.raises(PaclabError, match="damaged"):
            paclab.load("zeroed")


def test_one_changed_bit_is_noticed():
    paclab.load(AGENT).save("bot")
    whole = Path("bot").read_bytes()
    for changed in (
        whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:],
        whole.replace(b"0.9", b"0.8"),
    ):
        Path("bot").write_bytes(changed)
        with pytest.raises(PaclabError, match="no longer as it was written"):
            paclab.load("bot")


def test_files_of_version_2_play_and_go_on():
    agent, game = paclab.load(FIXTURES / "dqn-agent-v2.safetensors"), paclab.Game("mspacman")
    player = agent.player(game.setup, 0, 0)
    player.act(game)
    assert player.values == pytest.approx({1: 21.16, 3: 9.49}, abs=0.05)

    training = Training.load(FIXTURES / "dqn-checkpoint-v2.safetensors")
    np.testing.assert_equal(training.agent().arrays, agent.arrays)
    assert [setup.ghosts for setup in training.spec.setups] == ["legacy", "territory"]
    while not training.finished:
        training.advance()
    assert training.counts()["decisions"] == 2000
