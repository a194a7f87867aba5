"""What a low layer offers but a higher one implements. `paclab/__init__.py` joins the two."""

from pkgutil import resolve_name
from typing import Any


class Hook:
    """A function that is imported when it is first called."""

    location: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return resolve_name(self.location)(*arguments, **keywords)


load_team = Hook()
"""A user's function, object, class or FILE.py:NAME as a `Team`."""
replay_html = Hook()
"""A `Replay` as a player for a notebook."""
game_png = Hook()
"""A position as a picture for a notebook."""
find_observer = Hook()
"""An `Observer` class for the pixels, or from a user's function or FILE.py:NAME."""
load_named = Hook()
"""An object of a user's FILE.py:NAME."""
