"""What determines a result, as digests: a stored one is used only if nothing differs."""

import hashlib
import json
import uuid
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from paclab.agents.agent import Agent, own_name
from paclab.agents.own.code import Owned
from paclab.agents.own.digest import code_digest
from paclab.jit import PACKAGE
from paclab.version import __version__

KEY_DIGITS = 20
DECIDING_LAYERS = ("mazes", "games", "observations", "rewards", "agents")


@cache
def program_version() -> str:
    """paclab's version, and a digest of the code that trains and plays, which users may edit."""
    digest = hashlib.sha256()
    for layer in DECIDING_LAYERS:
        for source in sorted((PACKAGE / layer).rglob("*"), key=Path.as_posix):
            if source.suffix in (".py", ".toml", ".safetensors"):
                # A checkout on Windows may have other line ends.
                digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"


def key_of(identity: Mapping[str, Any]) -> str:
    return digest_of(json.dumps(identity, sort_keys=True).encode())


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:KEY_DIGITS]


def agent_identity(agent: Agent) -> dict[str, Any]:
    """What it is, whatever its file is called."""
    arrays = (name.encode() + agent.arrays[name].tobytes() for name in sorted(agent.arrays))
    identity = {"kind": agent.kind, "settings": agent.settings.as_dict()}
    code = getattr(agent, "digest", None)
    return identity | {"arrays": digest_of(b"".join(arrays))} | ({"code": code} if code else {})


def has_users_code(agent: Agent) -> bool:
    return isinstance(agent, Owned) or bool(own_name(type(agent)) or agent.features)


def object_digest(thing: Any) -> str:
    """Of a user's Python object with all its state. One that cannot be pickled is always new."""
    import cloudpickle

    try:
        # A pickle holds only the name of a function that can be imported.
        code = code_digest(thing)  # first, as it leaves a function's text where a pickle finds it
        return digest_of(cloudpickle.dumps(thing) + code.encode())
    except Exception:
        return uuid.uuid4().hex
