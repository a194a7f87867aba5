"""The case base: what each case looked like, what it has learnt, and how much it is used."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paclab.agents.cases.index import CaseIndex, insert, new_index
from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.scales import bin_quantities
from paclab.agents.cases.similarity import Metric
from paclab.agents.storage import Arrays, take
from paclab.errors import PaclabError
from paclab.jit import compiled

MAX_VALUE = 1e30
ONE_ROW_A_CASE = ("features", "quantities", "values", "uses", "updates")


class CaseBase(NamedTuple):
    """Cases are numbered by age. The arrays have room for more than `size[0]` of them."""

    metric: Metric
    tree: CaseIndex
    values: np.ndarray
    """float32 [case, column]."""
    uses: np.ndarray
    """How often each was the nearest in training."""
    updates: np.ndarray
    """How often each was acted on, and so learnt from."""
    quantities: np.ndarray
    """float32 [case, quantity]: as they were before binning."""
    edges: np.ndarray
    """float32 [quantity, edge]: of their bins."""
    size: np.ndarray


def stored_cases(base: CaseBase, kind: CaseKind) -> dict[str, np.ndarray]:
    """A copy of the cases, as files hold them."""
    arrays = {name: _array(base, name)[: base.size[0]].copy() for name in ONE_ROW_A_CASE}
    if kind.quantities:
        arrays["edges"] = base.edges.copy()
    else:
        del arrays["quantities"]
    return arrays | kind.labels()


def only(cases: Arrays, kept: np.ndarray) -> dict[str, np.ndarray]:
    """The stored cases that `kept` numbers."""
    return {name: it[kept] if name in ONE_ROW_A_CASE else it for name, it in cases.items()}


def rebinned(cases: Arrays, edges: np.ndarray) -> dict[str, np.ndarray]:
    """The stored cases under other edges. Of those that become the same, the most used stays."""
    features, by_use = cases["features"].copy(), np.argsort(-cases["uses"], kind="stable")
    _bin_all(edges, cases["quantities"], features)
    _, firsts = np.unique(features[by_use], axis=0, return_index=True)
    return only({**cases, "features": features, "edges": edges}, np.sort(by_use[firsts]))


def new_base(kind: CaseKind, stored: Arrays | None = None, room: int = 1) -> CaseBase:
    """A base of the stored cases, which are checked, with room for some more."""
    cases = {} if stored is None else _checked(kind, stored)
    size, quantities = len(cases.get("uses", ())), len(kind.quantities)
    capacity, most = size + room, max(feature.most for feature in kind.features)
    base = CaseBase(
        metric=kind.settings.metric_for(kind.features),
        tree=new_index(capacity, len(kind.features), most),
        values=np.zeros((capacity, kind.columns), np.float32),
        uses=np.zeros(capacity, np.int64),
        updates=np.zeros(capacity, np.int64),
        quantities=np.zeros((capacity, quantities), np.float32),
        edges=np.zeros((quantities, kind.settings.resolution - 1), np.float32),
        size=np.array([size]),
    )
    for name, array in cases.items():
        _array(base, name)[: len(array)] = array
    if not _insert_all(base):
        raise PaclabError("it holds the same case twice")
    return base


def check_features(kind: CaseKind, features: np.ndarray) -> None:
    least, most = np.transpose([(feature.least, feature.most) for feature in kind.features])
    if ((features < least) | (features > most)).any():
        raise PaclabError("its cases have features outside their bins")


def _array(base: CaseBase, name: str) -> np.ndarray:
    return getattr(base.tree if name == "features" else base, name)


def _checked(kind: CaseKind, stored: Arrays) -> Mapping[str, np.ndarray]:
    for name, label in kind.labels().items():
        if not np.array_equal(take(stored, name, label.dtype, (None,)), label):
            raise PaclabError(
                "its cases were gathered with other values of cases, bins, measure, levels or "
                "resolution: leave those as they were, or train a new agent"
            )
    features = take(stored, "features", np.int8, (None, len(kind.features)))
    size, width = len(features), len(kind.quantities)
    check_features(kind, features)
    shapes = {"values": (size, kind.columns)}
    if width:
        shapes |= {"quantities": (size, width), "edges": (width, kind.settings.resolution - 1)}
    numbers = {name: take(stored, name, np.float32, shape) for name, shape in shapes.items()}
    counts = {name: take(stored, name, np.int64, (size,)) for name in ("uses", "updates")}
    if any((it < 0).any() for it in counts.values()) or (abs(numbers["values"]) > MAX_VALUE).any():
        raise PaclabError("its cases have impossible counts or values")
    return {"features": features, **numbers, **counts}


@compiled
def _insert_all(base: CaseBase) -> bool:
    for case in range(base.size[0]):  # noqa: SIM110
        if not insert(base.tree, base.metric, case):
            return False
    return True


@compiled
def _bin_all(edges: np.ndarray, quantities: np.ndarray, features: np.ndarray) -> None:
    for case in range(len(features)):
        bin_quantities(edges, quantities[case], features[case])
