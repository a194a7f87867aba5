"""The user's files on which a result depends: finding them, and taking them to another machine."""

import ast
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from paclab.agents.loading import AGENT_FILE
from paclab.errors import PaclabError
from paclab.files import MEGABYTE, path_in
from paclab.studies.identity import digest_of

MAX_BYTES = 1000 * MEGABYTE


class UserPath(str):
    """A user's file or run folder as a request names it, perhaps with :NAME after it."""

    __slots__ = ()

    @property
    def path(self) -> Path:
        return path_in(self)


def user_path(name: Any, folder: Path) -> Any:
    """A `UserPath` if `name` is a file or run folder, in `folder` or else here; or else `name`."""
    if isinstance(name, str | os.PathLike):
        for text in (os.path.join(folder, name) if folder != Path() else name, name):  # noqa: PTH118
            found = UserPath(os.fspath(text))
            if _file_of(found.path) is not None:
                return found
    return name


@dataclass(frozen=True, eq=False)
class Sources:
    """Files as they were when a study began, so that no later edit and no other disk matters."""

    home: Path
    """The folder in which the study was started."""
    contents: Mapping[Path, bytes]
    """By absolute path."""

    @staticmethod
    def of(paths: Iterable[Path]) -> "Sources":
        """These files and run folders, and all that they name or import from beside them."""
        contents: dict[Path, bytes] = {}
        waiting = [(path, path.parent) for path in reversed(list(paths))]
        while waiting:
            path, root = waiting.pop()
            if (file := _file_of(path)) is None or file in contents:
                continue
            if file.stat().st_size + sum(map(len, contents.values())) > MAX_BYTES:
                raise PaclabError(f"{path}: a trial's files may hold {MAX_BYTES // MEGABYTE} MB")
            contents[file] = file.read_bytes()
            waiting += _named_in(file, contents[file], root)
        return Sources(Path.cwd(), contents)

    @property
    def has_code(self) -> bool:
        return any(path.suffix.lower() == ".py" for path in self.contents)

    @cached_property
    def identity(self) -> list[str]:
        """A digest of each file, in the order in which they were found."""
        return list(map(digest_of, self.contents.values()))

    @contextmanager
    def opened(self) -> Iterator["Place"]:
        """The files themselves if they are here and unchanged, or else a copy of them."""
        if self.home.is_dir() and all(_holds(*each) for each in self.contents.items()):
            yield Place(self.home, None)
            return
        with TemporaryDirectory(prefix="paclab-", ignore_cleanup_errors=True) as root:
            place = Place(self.home, Path(root))
            place.of(self.home).mkdir(parents=True, exist_ok=True)
            for path, content in self.contents.items():
                place.of(path).parent.mkdir(parents=True, exist_ok=True)
                place.of(path).write_bytes(content)
            yield place


@dataclass(frozen=True)
class Place:
    """Where a study's files are on this machine."""

    home: Path
    root: Path | None
    """Under which they have been copied, each at its old path."""

    def of(self, path: Path | str) -> Path:
        whole = Path(os.path.normpath(self.home / path))
        return whole if self.root is None else self.root.joinpath(*whole.parts[1:])

    def applied(self, value: Any) -> Any:
        """A request or a part of one, with each `UserPath` leading to its file from here."""
        if isinstance(value, Mapping):
            return {key: self.applied(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self.applied, value))
        if not isinstance(value, UserPath):
            return value
        as_given = self.of(value) == Path(os.path.abspath(value))  # noqa: PTH100
        return str(value if as_given else self.of(value))


def leaves(value: Any) -> Iterator[Any]:
    """The values within tables and lists, in an order that does not depend on the keys'."""
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list):
        for inner in value:
            yield from leaves(inner)
    else:
        yield value


def _file_of(path: Path) -> Path | None:
    """The file that is meant, by its absolute path: of a run folder, only the agent matters."""
    for file in (path, path / AGENT_FILE):
        if os.path.isfile(file):  # noqa: PTH113 - any text may come here, and this never raises
            return Path(os.path.abspath(file))  # noqa: PTH100 - links are not followed
    return None


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False


def _named_in(file: Path, content: bytes, root: Path) -> list[tuple[Path, Path]]:
    """What may be a file that this one needs, each with the folder from which it imports.

    What does not parse names nothing: whoever opens it will say what is wrong.
    """
    texts, nodes = [], []
    with suppress(ValueError, SyntaxError, RecursionError):
        if file.suffix.lower() == ".toml":
            texts = list(leaves(tomllib.loads(content.decode("utf-8-sig"))))
        elif file.suffix.lower() == ".py":
            nodes = list(ast.walk(ast.parse(content)))
            texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    names = [path_in(text) for text in texts if isinstance(text, str) and text]
    # A path may be put together from a folder's name and a file's, or a folder put on `sys.path`.
    here = [file.parent, Path()]
    others = [f / name for f in here for name in dict.fromkeys(names) if os.path.isdir(f / name)]  # noqa: PTH112
    modules = [
        (path, start)
        for start in (root, *others)
        for node in nodes
        for path in _imported(node, file, start)
    ]
    named = [folder / name for folder in (*here, *others) for name in dict.fromkeys(names)]
    return modules + [(path, path.parent) for path in named]


def _imported(node: ast.AST, file: Path, root: Path) -> Iterator[Path]:
    """The files that an import statement would run, if they were there."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        package = (getattr(node, "module", None) or "").split(".")
        level = getattr(node, "level", 0)
        for alias in node.names:
            folder = file.joinpath(*[".."] * level) if level else root
            for part in ("", *package, *alias.name.split(".")):
                folder = Path(os.path.normpath(folder / part))
                if part or level:
                    yield from (folder / "__init__.py", Path(f"{folder}.py"))
