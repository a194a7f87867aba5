"""A user's features: some named numbers for each open direction, which any learner can take."""

from abc import ABC, abstractmethod
from typing import Any

from paclab.errors import PaclabError
from paclab.games.records import STATE, WORLD, record
from paclab.games.setup import Setup
from paclab.jit import Record, inlined
from paclab.jit.pointers import Signature, record_at
from paclab.mazes.directions import DIRECTIONS
from paclab.settings import Settings

MAX_FEATURES = 64
VECTORS = record(values=("f4", (DIRECTIONS, MAX_FEATURES)))

FEATURES = Signature(None, int, WORLD, STATE, int, VECTORS)
"""Given the address of its parameters and a set of directions, it writes the first `len(names)`
values for each of them: finite, and not scaled."""
FEATURE_CODE = record(function="i8", parameters="i8")
_call, _code_at = FEATURES.call, record_at(FEATURE_CODE)


@inlined
def call_features(
    address: int, world: Record, state: Record, options: int, vectors: Record
) -> None:
    """Run the features at a `FeatureSet.address`."""
    code = _code_at(address)
    _call(code.function, code.parameters, world, state, options, vectors)


class FeatureStamp(Settings):
    """What a file records of the features that its agent learnt with. It is never run."""

    noun = "field of the features"

    name: str
    """As the user gave it: FILE.py:NAME, or a function's name."""
    digest: str
    names: tuple[str, ...]
    extends: bool


class FeatureSet(ABC):
    name: str
    digest: str
    """Of the code. Agents that learnt with one digest refuse features with another."""
    names: tuple[str, ...]
    extends: bool = False
    """Whether these are added to the learner's built-in features, and do not replace them."""
    thread_safe: bool = True
    """False for plain Python, which gains nothing from threads and may keep state."""

    @abstractmethod
    def address(self, setup: Setup) -> int:
        """Of a FEATURE_CODE for this setup. It holds for as long as this object lives."""

    @property
    def stamp(self) -> FeatureStamp:
        return FeatureStamp(
            name=self.name, digest=self.digest, names=self.names, extends=self.extends
        )


class MissingFeatures(FeatureSet):
    """Those of an agent that was opened without its code: enough to inspect it, but not to play."""

    def __init__(self, stored: Any) -> None:
        stamp = FeatureStamp.checked(stored)
        if not 1 <= len(stamp.names) <= MAX_FEATURES:
            raise PaclabError(f"it must have 1 to {MAX_FEATURES} features")
        self.name, self.digest = stamp.name, stamp.digest
        self.names, self.extends = stamp.names, stamp.extends

    def address(self, setup: Setup) -> int:
        raise PaclabError(
            f"this agent learnt with the features {self.name}, and an agent file holds no code: "
            f"pass them with {self.how_to_pass()}"
        )

    def how_to_pass(self) -> str:
        source = self.name if ".py" in self.name.lower() else f"FILE.py:{self.name}"
        return f"--features {source} (features=... in Python)"
