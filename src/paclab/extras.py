"""Libraries that are installed only on request."""

from importlib import import_module
from typing import Any

from paclab.errors import PaclabError


def import_extra(module: str, extra: str, feature: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise PaclabError(
            f'{feature} needs {module}. In paclab\'s source folder, run: pip install ".[{extra}]"'
        ) from None
