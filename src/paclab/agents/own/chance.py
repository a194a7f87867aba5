"""`view.random`: a `random.Random` whose state is one number, which compiled code can share."""

import hashlib
import os
import random
from typing import Any

BITS = 63
MASK = 2**BITS - 1
HALF = 31
# Knuth's linear congruential generator for MMIX. Only its upper bits are good, and are used.
MULTIPLIER, INCREMENT = 6364136223846793005, 1442695040888963407
FRACTION_BITS = 53


class Chance(random.Random):
    def __init__(self, bits: int = 0) -> None:
        self.bits = bits & MASK
        self.gauss_next = None

    def roll(self) -> int:
        self.bits = bits = (self.bits * MULTIPLIER + INCREMENT) & MASK
        return bits

    def random(self) -> float:
        return (self.roll() >> (BITS - FRACTION_BITS)) * 2.0**-FRACTION_BITS

    def getrandbits(self, k: int) -> int:
        bits = 0
        while k > HALF:
            bits, k = bits << HALF | self.roll() >> (BITS - HALF), k - HALF
        return bits << k | self.roll() >> (BITS - k)

    def _randbelow(self, n: int) -> int:
        """What `choice`, `shuffle`, `randrange` and the like are built on."""
        if n >> HALF:
            return self.getrandbits(n.bit_length() + HALF) % n
        self.bits = bits = (self.bits * MULTIPLIER + INCREMENT) & MASK
        return (bits >> (BITS - HALF)) * n >> HALF

    def seed(self, a: Any = None, version: int = 2) -> None:
        key = os.urandom(8) if a is None else hashlib.sha256(repr(a).encode()).digest()
        self.setstate((int.from_bytes(key) & MASK, None))

    def getstate(self) -> tuple[Any, ...]:
        return self.bits, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.bits, self.gauss_next = state
