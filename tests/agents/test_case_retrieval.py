"""Similarity, the index and forgetting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paclab.agents.cases import Cbr
from paclab.agents.cases.base import new_base
from paclab.agents.cases.forgetting import survivors
from paclab.agents.cases.index import NEIGHBOURS, find_nearest
from paclab.agents.cases.pacman.thesis import ThesisKind
from paclab.agents.cases.scales import SAMPLE_SIZE, bin_quantities, fitted_edges, new_sample, note
from paclab.agents.cases.settings import CbrSettings
from paclab.agents.cases.similarity import UNBOUNDED, case_distance, similarity
from paclab.games.records import DICE
from paclab.observations.case import GROUPS

# The thesis's table 4.2.
FIRST = np.int8([-1, 3, -1, 3, -1, 3, -1, 2, -1, 4, -1, 4, -1, -1, -1, -1, -1, 1, -1, 2])
SECOND = np.int8([-1, 3, 3, 3, -1, 3, 3, 2, -1, 4, 4, 4, -1, -1, -1, -1, -1, 2, 2, 2])
EXAMPLE_WEIGHTS = (0.05, 0.875, 0.025, 0.025, 0.025)


def thesis_settings(weights=(1, 1, 1, 1, 1), **changes):
    named = {f"{group}_weight": weight for group, weight in zip(GROUPS, weights, strict=True)}
    return CbrSettings.checked(Cbr.presets["thesis-1"].settings | named | changes)


def base_of(settings, features, values=0, uses=1):
    count = len(features)
    stored = {
        "features": np.int8(features),
        "values": np.full((count, 4), values, np.float32),
        "uses": np.full(count, uses, np.int64),
        "updates": np.zeros(count, np.int64),
        "binning": ThesisKind(settings).labels()["binning"],
    }
    return new_base(ThesisKind(settings), stored)


def nearest(base, query, limit, wanted=1):
    """Each case found, with its distance and its share."""
    found = np.zeros(1, NEIGHBOURS)[0]
    find_nearest(base.tree, base.metric, query, limit, wanted, found)
    columns = (found[name][: found["count"]].tolist() for name in ("cases", "distances", "shares"))
    return list(zip(*columns, strict=True))


def random_cases(dice, count, kinds=4):
    """Different cases, most of them a few features away from others."""
    cases = np.where(dice.random((count, 20)) < 0.25, dice.integers(-1, kinds, (count, 20)), 1)
    return dice.permutation(np.unique(cases, axis=0)).astype(np.int8)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("mismatches", 0.75),
        # The groups differ by 4, 4, 5, 0 and 1 + 3, and a feature by at most 5.
        ("absolute", 1 - (0.05 * 4 + 0.875 * 4 + 0.025 * 5 + 0.025 * 4) / (4 * 5)),
        ("euclidean", 1 - ((0.05 * 16 + 0.875 * 16 + 0.025 * 25 + 0.025 * 10) / (4 * 25)) ** 0.5),
    ],
)
def test_the_thesiss_worked_example(metric, expected):
    case_metric = new_base(ThesisKind(thesis_settings(EXAMPLE_WEIGHTS, metric=metric))).metric
    assert similarity(case_metric, case_distance(case_metric, FIRST, SECOND)) == pytest.approx(
        expected
    )
    assert similarity(case_metric, case_distance(case_metric, FIRST, FIRST)) == 1


def test_a_case_exactly_at_the_threshold_is_not_reused():
    base = base_of(thesis_settings((0.9, 0, 0.05, 0.05, 0)), [FIRST])
    query = FIRST.copy()
    query[8] = 2
    assert len(nearest(base, query, base.metric.reuse_limit)) == 1
    query[12] = 2  # two mismatches of weight 0.05 make 0.025
    assert not nearest(base, query, base.metric.reuse_limit)
    assert case_distance(base.metric, query, FIRST) == base.metric.change_limit


@given(
    seed=st.integers(0, 2**32),
    count=st.integers(1, 400),
    weights=st.lists(st.sampled_from([0, 1, 2, 17]), min_size=5, max_size=5).filter(any),
    metric=st.sampled_from(["mismatches", "absolute", "euclidean"]),
    kinds=st.sampled_from([2, 15]),
    wanted=st.sampled_from([2, 5, 16]),
)
def test_the_index_finds_what_a_plain_scan_finds(seed, count, weights, metric, kinds, wanted):
    dice = np.random.default_rng(seed)
    cases = random_cases(dice, count, kinds)
    base = base_of(thesis_settings(weights, metric=metric, bins=range(1, 14)), cases)
    hidden = base.tree.hidden[: len(cases)]
    hidden[1:] = dice.random(len(cases) - 1) < 0.2
    whole_weights = base.metric.weights[np.argsort(base.metric.order)]
    for query in [*random_cases(dice, 20, kinds), *cases[:5]]:
        apart = abs(cases.astype(int) - query)
        penalties = {"mismatches": apart > 0, "absolute": apart, "euclidean": apart**2}[metric]
        distances = np.where(hidden, UNBOUNDED, penalties @ whole_weights)
        oldest, least = int(distances.argmin()), int(distances.min())
        assert (
            nearest(base, query, UNBOUNDED) == nearest(base, query, least) == [(oldest, least, 1)]
        )
        assert not nearest(base, query, least - 1)

        widths = (distances - least) / (base.metric.bandwidth + least)
        several = [n for n in np.argsort(distances, stable=True)[:wanted] if widths[n] <= 3]
        found, _, shares = zip(*nearest(base, query, UNBOUNDED, wanted), strict=True)
        assert list(found) == several
        weights = np.exp(-widths[several])
        assert shares == pytest.approx(weights / weights.sum(), rel=1e-5)


def bins_of(values, count):
    sample, dice = new_sample(1), np.zeros(1, DICE)[0]
    rows, bins = np.float32(values)[:, None], np.zeros((len(values), 1), np.int8)
    for row, case in zip(rows, bins, strict=True):
        bin_quantities(np.zeros((1, 1), np.float32), row, case)
        note(sample, row, dice)
    edges = fitted_edges(sample, count)
    for row, case in zip(rows, bins, strict=True):
        bin_quantities(edges, row, case)
    return bins.ravel().tolist()


@pytest.mark.parametrize("none", [999, 1e30, np.inf])
def test_a_number_that_stands_for_none_leaves_the_others_their_bins(none):
    *distances, far = bins_of([*range(60), none], 16)
    assert len(set(distances)) >= 8
    assert distances == sorted(distances)
    assert far > distances[-1]


def test_a_few_values_get_a_bin_each_however_rare_or_small():
    bins = bins_of([0] * 2 * SAMPLE_SIZE + [1e-9], 8)
    assert (bins[0], bins[-1]) == (0, 7)
    assert len(set(bins_of([-5, 0, 1, 1000] * 9, 4))) == 4


def twins(count):
    """Cases 2n and 2n + 1 differ in one feature, and from all others in two or more."""
    cases = np.ones((count, 20), np.int8)
    bits = np.arange(count)[:, None] >> np.arange(7) & 1
    cases[:, 0] += bits[:, 0]
    cases[:, 1:7] += bits[:, 1:]
    cases[:, 7:13] += bits[:, 1:]
    return cases


def forgotten(base, forgetting):
    settings = thesis_settings(case_limit=int(base.size[0]), forgetting=forgetting)
    kept = survivors(base, settings, np.zeros(1, DICE)[0])
    return sorted(set(range(base.size[0])) - set(kept.tolist()))


def test_deletion_takes_the_less_used_of_two_that_agree():
    numbers = np.arange(100)
    values = np.zeros((100, 4))
    values[:, 0] = (numbers < 40) & (numbers % 2 == 1)
    values[:, 1] = 0.5  # so the first twenty pairs disagree
    gone = forgotten(base_of(thesis_settings(), twins(100), values, 1 + numbers), "thesis")
    assert len(gone) == 10
    assert all(case >= 40 for case in gone)
    assert sum(case % 2 == 0 for case in gone) == 10


def test_deletion_ends_although_no_neighbours_agree():
    numbers = np.arange(100)
    base = base_of(thesis_settings(), twins(100), np.eye(4)[numbers % 2], 100 - numbers)
    assert forgotten(base, "thesis") == list(range(90, 100))


@given(st.integers(0, 2**32), st.sampled_from(["thesis", "least-missed"]))
def test_forgetting_always_takes_a_tenth(seed, forgetting):
    dice = np.random.default_rng(seed)
    cases = random_cases(dice, 150)[:100]
    base = base_of(thesis_settings(), cases, dice.random((100, 4)), dice.integers(1, 9, 100))
    assert len(forgotten(base, forgetting)) == 10


def test_the_least_missed_cases_are_those_that_a_neighbour_stands_in_for():
    values = np.repeat(np.arange(100.0), 4).reshape(100, 4) * 50
    values[81::2] = values[80::2]
    gone = forgotten(base_of(thesis_settings(), twins(100), values, 5), "least-missed")
    assert [case // 2 for case in gone] == list(range(40, 50))
