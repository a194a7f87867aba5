"""Networks saved by the speedrun paper's own program."""

import gzip
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import Action, PaclabError

# Two hidden units. The first reads input 7, the distance to a power pill; the second reads nothing.
WEIGHTS = ["0"] * 6 + ["52"] + ["0"] * 21 + ["0"] * 28
TINY = f"28 1 2 1 sigmoid\n\n0.5 -1\n10\n\n{' '.join(WEIGHTS)}\n-2 3\n"


def first_values(text, **options):
    Path("net.txt").write_bytes(text.encode())
    game = paclab.Game()
    player = paclab.load("net.txt", **options).player(game.setup, 0, 0)
    player.act(game)
    return player.values


def test_it_is_read_as_relu_whatever_its_label_and_says_so(capsys):
    # The nearest power pill is 17 tiles from the tile on the left and 18 from that on the right.
    assert first_values(TINY) == pytest.approx({Action.LEFT: -25, Action.RIGHT: -27})
    assert "cannot be trusted" in capsys.readouterr().err


def test_the_activation_is_a_setting():
    values = first_values(TINY, settings={"activation": "sigmoid"})
    assert values[Action.LEFT] == pytest.approx(10 - 2 + 3 / (1 + math.e))


def test_the_original_preset_holds_input_7_at_one():
    assert list(first_values(TINY, preset="original").values()) == [-95, -95]


def test_line_ends_a_bom_and_letter_case_make_no_difference():
    assert first_values("\ufeff" + TINY.upper().replace("\n", " \r\n")) == first_values(TINY)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a network"),
        ("Dear diary, today I ate a pill.", "not a network"),
        (TINY.replace("sigmoid", "tanh"), "not a network"),
        (TINY.replace("28 1", "27 1"), "27 inputs"),
        (TINY.replace("1 2 1", "1 999999999 1"), "units"),
        (TINY.replace("1 2 1", "-1 2 1"), "layers"),
        (TINY[:-3], "need 61 numbers, but it holds 60"),
        (TINY + "7", "holds 62"),
        (TINY.replace("0.5", "0,5"), "0,5"),
        (TINY.replace("0.5", "-nan"), "not all finite"),
        (TINY.replace("0.5", "1e200"), "not all finite"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_cause(cli, text, cause):
    Path("net.txt").write_text(text)
    assert cause in " ".join(cli("eval", "net.txt", status=2).stderr.split())


def test_damage_gives_an_agent_or_a_clear_error():
    generator, outcomes = random.Random(0), set()
    for _ in range(300):
        damaged, at = bytearray(TINY.encode()), int(len(TINY) * generator.random() ** 2)
        damaged[at : at + generator.randrange(3)] = generator.choices(b"019 -.e\n\0\xff", k=1)
        Path("net.txt").write_bytes(damaged)
        try:
            arrays = paclab.load("net.txt").arrays
            outcomes.add(all(np.isfinite(array).all() for array in arrays.values()))
        except PaclabError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_the_papers_network_scores_as_in_its_own_program(cli, shared):
    packed = shared / "networks" / "paper-network.txt.gz"
    Path("net.txt").write_bytes(gzip.decompress(packed.read_bytes()))
    result = cli("eval", "net.txt", "--preset", "original", "--games", 2000, "--json")
    found = json.loads(result.stdout)
    # In the original program: mean 3,259, SD 2,299 and 576 rounds, in 2,000 games.
    assert found["mean_score"] == pytest.approx(3259, abs=1.96 * 2299 * math.sqrt(2 / 2000))
    assert found["score_sd"] == pytest.approx(2299, rel=0.05)
    assert found["mean_ticks"] == pytest.approx(576, rel=0.05)
