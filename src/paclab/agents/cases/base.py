"""The case base: what each case looked like, what it has learnt, and how much it is used."""

from typing import NamedTuple

import numpy as np

from paclab.agents.cases.index import CaseIndex, insert, new_index
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.cases.similarity import CaseMetric
from paclab.agents.storage import Arrays, take
from paclab.errors import PaclabError
from paclab.jit import compiled

MAX_VALUE = 1e30


class CaseBase(NamedTuple):
    """Cases are numbered by age. The arrays have room for more than `size[0]` of them."""

    case_metric: CaseMetric
    tree: CaseIndex
    values: np.ndarray
    """float32 [case, action]: four for the thesis's cases, one for a direction's."""
    uses: np.ndarray
    """How often each was retrieved in training."""
    updates: np.ndarray
    """How often each was acted on, and so learnt from."""
    size: np.ndarray


def stored_cases(
    base: CaseBase, settings: CaseSettings, kept: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """A copy of the cases, or of those numbered in `kept`, as files hold them."""
    kept = np.arange(base.size[0]) if kept is None else kept
    return {
        "features": base.tree.features[kept],
        "values": base.values[kept],
        "uses": base.uses[kept],
        "updates": base.updates[kept],
        "binning": settings.binning,
    }


def new_base(settings: CaseSettings, stored: Arrays | None = None, room: int = 1) -> CaseBase:
    """A base of the stored cases, which are checked, with room for some more."""
    cases = {} if stored is None else _checked(settings, stored)
    size = len(cases.get("uses", ()))
    base = CaseBase(
        case_metric=settings.case_metric(),
        tree=new_index(size + room, len(settings.feature_groups)),
        values=np.zeros((size + room, settings.actions), np.float32),
        uses=np.zeros(size + room, np.int64),
        updates=np.zeros(size + room, np.int64),
        size=np.array([size]),
    )
    for name, array in cases.items():
        getattr(base.tree if name == "features" else base, name)[:size] = array
    if not _insert_all(base):
        raise PaclabError("it holds the same case twice")
    return base


def _checked(settings: CaseSettings, stored: Arrays) -> dict[str, np.ndarray]:
    if not np.array_equal(take(stored, "binning", np.int64, (None,)), settings.binning):
        raise PaclabError(
            "its cases were gathered with other values of cases, bins, measure or levels: "
            "leave those as they were, or train a new agent"
        )
    features = take(stored, "features", np.int8, (None, len(settings.feature_groups)))
    values = take(stored, "values", np.float32, (len(features), settings.actions))
    counts = {name: take(stored, name, np.int64, (len(features),)) for name in ("uses", "updates")}
    settings.check_features(features)
    if any((count < 0).any() for count in counts.values()) or (abs(values) > MAX_VALUE).any():
        raise PaclabError("its cases have impossible counts or values")
    return {"features": features, "values": values, **counts}


@compiled
def _insert_all(base: CaseBase) -> bool:
    for case in range(base.size[0]):  # noqa: SIM110
        if not insert(base.tree, base.case_metric, case):
            return False
    return True
