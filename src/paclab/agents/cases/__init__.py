"""`table` and `cbr`: the thesis's two learners, which differ only in how they find a case."""

from paclab.agents.cases.agent import CaseAgent, Cbr, Table

__all__ = ["CaseAgent", "Cbr", "Table"]
