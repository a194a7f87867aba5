"""The error that a user's mistake raises, and help with misspelt names."""

import difflib
from collections.abc import Iterable

BUILT_IN = "builtin:"
"""Before a name, it means the built-in agent, maze or replay, whatever files there are."""


class PaclabError(ValueError):
    """A mistake that the user can mend. The message names the cause and the fix."""


def unknown(what: str, name: object, choices: Iterable[str]) -> PaclabError:
    """The error for a name that is not among `choices`, with the closest as a suggestion."""
    choices = list(choices)
    if not choices:
        return PaclabError(f"unknown {what} {name!r}: there are none to choose from")
    close = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f": did you mean {close[0]!r}?" if close else ""
    return PaclabError(f"unknown {what} {name!r}{hint} (choose from {', '.join(choices)})")


def ambiguous(what: str, name: str) -> PaclabError:
    """The error for a built-in name that is also the path of something of the user's."""
    return PaclabError(
        f"{name} is both a built-in {what} and a path here: write ./{name} for yours, or "
        f"{BUILT_IN}{name} for the built-in one"
    )


def pick(what: str, name: object, choices: Iterable[str]) -> str:
    """The one of `choices` that `name` spells, in any letter case."""
    by_spelling = {choice.lower(): choice for choice in choices}
    spelling = str(name).strip().lower()
    if spelling not in by_spelling:
        raise unknown(what, name, by_spelling.values())
    return by_spelling[spelling]
