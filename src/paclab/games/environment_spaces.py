"""An environment's observations as a row of named numbers, and its actions by number."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from paclab.errors import PaclabError

MAX_NUMBERS = 1024
MAX_ACTIONS = 1024
MAX_CATEGORIES = 2**53
"""Up to here a float holds every whole number."""


class Part(NamedTuple):
    """A space within the observation that holds no others."""

    path: tuple[int | str, ...]
    """The keys that lead to it."""
    size: int
    categories: int
    """How many values a `Discrete` has; 0 for quantities."""
    first: int
    """The least value of a `Discrete`."""


class Spaces(NamedTuple):
    parts: tuple[Part, ...]
    actions: tuple[Any, ...]
    """Every action, as the environment takes it."""

    @staticmethod
    def of(env: Any) -> "Spaces":
        """Or a `PaclabError` that says why the environment cannot work."""
        for name in ("action_space", "observation_space"):
            if getattr(env, name, None) is None:
                raise PaclabError(f"the environment has no {name}")
        actions, parts = _actions(env.action_space), tuple(_parts(env.observation_space, ()))
        size = sum(part.size for part in parts)
        if not 1 <= size <= MAX_NUMBERS:
            raise PaclabError(
                f"the environment's observation has {size:,} numbers, and a case holds from 1 to "
                f"{MAX_NUMBERS:,}. Pictures are too large to compare: wrap it to give fewer numbers"
            )
        return Spaces(parts, actions)

    @property
    def names(self) -> tuple[str, ...]:
        """Of each number, such as "observation[2]" or "agent[0]"."""
        names = []
        for part in self.parts:
            path = part.path
            root, *keys = path if path and isinstance(path[0], str) else ("observation", *path)
            name = f"{root}{''.join(f'[{key}]' for key in keys)}"
            names += [name] if part.size == 1 else [f"{name}[{n}]" for n in range(part.size)]
        return tuple(names)

    @property
    def categories(self) -> tuple[int, ...]:
        """For each number, how many categories it tells apart; 0 if it is a quantity."""
        return tuple(part.categories for part in self.parts for _ in range(part.size))

    def flatten(self, observation: Any, numbers: np.ndarray) -> None:
        """Write the observation into `numbers`. Categories count from 0."""
        start = 0
        try:
            for path, size, categories, first in self.parts:
                value = observation
                for key in path:
                    value = value[key]
                if not categories:
                    numbers[start : start + size] = np.asarray(value).reshape(size)
                elif 0 <= value - first < categories:
                    numbers[start] = value - first
                else:
                    raise ValueError(f"{value} is out of range")
                start += size
        except (TypeError, ValueError, LookupError) as error:
            raise PaclabError(
                f"the observation {observation!r:.80} is not in the environment's "
                f"observation_space ({error})"
            ) from None


def _parts(space: Any, path: tuple[int | str, ...]) -> Iterator[Part]:
    from gymnasium import spaces

    if isinstance(space, spaces.Dict | spaces.Tuple):
        members = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, member in members:
            yield from _parts(member, (*path, key))
    elif isinstance(space, spaces.Discrete) and space.n <= MAX_CATEGORIES:
        yield Part(path, 1, int(space.n), int(space.start))
    elif isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        yield Part(path, math.prod(space.shape), 0, 0)
    else:
        raise PaclabError(
            f"the environment's observation holds {space!r:.80}, but a case is a fixed row of "
            f"numbers: a Box, Discrete, MultiDiscrete or MultiBinary, or a Tuple or Dict of them"
        )


def _actions(space: Any) -> tuple[Any, ...]:
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        counts, firsts = np.array(space.n), space.start
    elif isinstance(space, spaces.MultiDiscrete):
        counts, firsts = space.nvec, space.start
    elif isinstance(space, spaces.MultiBinary):
        counts, firsts = np.full(space.shape, 2), 0
    else:
        raise PaclabError(
            f"the environment's actions are {space!r:.80}, but a case holds a value for each "
            f"action, so they must be discrete. gymnasium.wrappers.DiscretizeAction makes them so"
        )
    sizes = counts.ravel().tolist()
    if math.prod(sizes) > MAX_ACTIONS:
        raise PaclabError(
            f"the environment has {math.prod(sizes):,} actions, and a case holds values for at "
            f"most {MAX_ACTIONS:,}"
        )
    actions = (np.reshape(choice, counts.shape) + firsts for choice in np.ndindex(*sizes))
    return tuple(action.astype(space.dtype) if action.ndim else int(action) for action in actions)
