import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import paclab
from paclab.cli import app

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# A shell's background jobs ignore Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Run a `paclab` command in this process, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def spawn():
    """Start a `paclab` command as a real process; whatever still runs at the end is killed."""
    children = []

    def start(*arguments, **options):
        program = [sys.executable, "-m", "paclab", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        children.append(subprocess.Popen(program, **pipes | options))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which lie beside the checkout. Tests that need them skip without."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared")
    return folder


@pytest.fixture(scope="session")
def small_dqn(tmp_path_factory):
    """A briefly trained speedrun `dqn`; its run folder is `small_dqn.run.folder`."""
    folder = tmp_path_factory.mktemp("small-dqn")
    return paclab.train(decisions=200_000, test_games=20, out=folder, progress=False)
