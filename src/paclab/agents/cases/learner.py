"""What training does between its compiled slices: grow the base, fit its bins, and forget."""

from abc import abstractmethod
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.cases.base import MAX_VALUE, new_base, only, rebinned, stored_cases
from paclab.agents.cases.cycle import new_cycle
from paclab.agents.cases.forgetting import survivors
from paclab.agents.cases.index import MAX_NEIGHBOURS
from paclab.agents.cases.kind import CaseKind
from paclab.agents.cases.retrieval import new_reasoner
from paclab.agents.cases.revision import TRACE, TRACE_LENGTH
from paclab.agents.cases.scales import fitted_edges
from paclab.agents.cases.settings import MAX_CASES, CbrSettings
from paclab.agents.learner import UNLIMITED, Diverged, Learner
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError

MIN_ROOM = 1024
FIRST_REVIEW, REVIEW_GROWTH = 32, 1.4
"""The base is reviewed after this many decisions, and whenever they have grown by this factor."""
FITTING_SHARE = 0.5
"""Of the budget. After it the bins stay as they are, so that the values can settle."""


class CaseLearner(Learner):
    def begin(self, kind: CaseKind, start: Agent | None) -> None:
        """A subclass calls this first, with the kind of case that it makes."""
        self.kind = kind
        self.cycle = new_cycle(self.settings, len(kind.quantities))
        self.traces = np.zeros(1, TRACE)
        self.case_limit = getattr(self.settings, "case_limit", MAX_CASES)
        self._hold(stored_cases(new_base(kind), kind) if start is None else start.arrays)
        self.fits = np.array([bool(kind.quantities) and start is None])
        """Whether the bins are still to be fitted. Those of a trained agent are kept."""

    @abstractmethod
    def play(self, stop: int) -> None:
        """Decide for a slice, but not past `stop` decisions, the budget or the base's room."""

    def on_review(self) -> None:
        """The cases have changed much, and may have new numbers."""

    @property
    def is_reviewed(self) -> bool:
        return bool(self.fits[0])

    def advance(self) -> None:
        base = self.reasoner.base
        if base.size[0] >= self.case_limit:
            self._forget()
        elif base.size[0] == len(base.values):
            self._hold(self._cases())
        review = _next_review(int(self.tally["decisions"])) if self.is_reviewed else UNLIMITED
        self.play(review)
        # Without traces or neighbours each value is an average of bounded ones.
        may_diverge = self.settings.trace_decay or self.settings.neighbour_count > 1
        if may_diverge and not abs(self.reasoner.base.values).max() <= MAX_VALUE:
            raise Diverged("learning has diverged: lower learning_rate or trace_decay")
        if self.tally["decisions"] == review and not self.finished:
            self._review()

    def agent(self) -> Agent:
        return self.new_agent(self._cases())

    def memory(self) -> dict[str, np.ndarray]:
        memory = super().memory() | {"trace": self.traces} | self._cases()
        if self.kind.quantities:
            sample = self.cycle.sample._asdict()
            memory |= {"fits": self.fits} | {f"sample_{key}": it for key, it in sample.items()}
        return memory

    def upgraded(self, version: int, stored: Arrays) -> Arrays:
        stored = super().upgraded(version, stored)
        return stored if version > 1 else {**stored, **_trace_of_version_1(stored)}

    def restore(self, stored: Arrays) -> None:
        self._hold(stored)
        super().restore(stored)
        trace, (size,) = self.traces[0], self.reasoner.base.size
        counts = trace["counts"][: trace["length"]]
        check_below(
            (trace["length"], TRACE_LENGTH + 1),
            (counts - 1, MAX_NEIGHBOURS),
            (trace["columns"], self.kind.columns),
            (trace["action"], len(self.kind.actions) + (not trace["repeats"])),
            (trace["repeats"], self.settings.persistence),
            (self.cycle.sample.seen, UNLIMITED),
            *((cases[:count], size) for cases, count in zip(trace["cases"], counts, strict=False)),
        )

    def _cases(self) -> dict[str, np.ndarray]:
        return stored_cases(self.reasoner.base, self.kind)

    def _hold(self, cases: Arrays) -> None:
        """Take these cases as the base, with room to double but not to pass the limit."""
        size = np.size(cases.get("uses", ()))
        room = max(min(size + MIN_ROOM, self.case_limit - size), 1)
        self.reasoner = new_reasoner(self.kind, new_base(self.kind, cases, room))

    def _renumber(self, cases: Arrays) -> None:
        self._hold(cases)
        self.traces["length"] = 0
        self.on_review()

    def _review(self) -> None:
        self.fits &= self.progress < FITTING_SHARE
        if self.fits[0]:
            edges = fitted_edges(self.cycle.sample, self.settings.resolution)
            self._renumber(rebinned(self._cases(), edges))
        else:
            self.on_review()

    def _forget(self) -> None:
        if not isinstance(self.settings, CbrSettings):
            raise PaclabError(
                f"the table has reached its limit of {MAX_CASES:,} states: "
                f"use fewer features or bins, or train cbr"
            )
        kept = survivors(self.reasoner.base, self.settings, self.tally["dice"])
        self._renumber(only(self._cases(), kept))


def check_below(*bounds: tuple[Any, int]) -> None:
    """Refuse restored indices that are not from 0 up to their bound."""
    if any(np.any((numbers < 0) | (numbers >= end)) for numbers, end in bounds):
        raise PaclabError("its last decisions name cases or actions that do not exist")


def _next_review(decisions: int) -> int:
    review = FIRST_REVIEW
    while review <= decisions:
        review = int(review * REVIEW_GROWTH)
    return review


def _trace_of_version_1(stored: Arrays) -> Arrays:
    """It was called the trail, and each decision had one case."""
    old = {key.replace("trail.", "trace."): it for key, it in stored.items() if "trail." in key}
    firsts = np.arange(MAX_NEIGHBOURS) == 0
    widened = {
        key: old[key][..., None] * firsts for key in old.keys() & {"trace.cases", "trace.rates"}
    }
    whole = {
        "trace.counts": np.ones((1, TRACE_LENGTH), np.int64),
        "trace.shares": firsts[None].astype(np.float32),
    }
    return old | widened | whole
