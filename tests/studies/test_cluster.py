"""Sweeps on a real Dask scheduler with two worker processes, all on 127.0.0.1."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import paclab
from paclab import PaclabError
from paclab.studies.report import Report
from paclab.studies.sweep.study import run_study
from paclab.studies.trials import cluster as cluster_module
from paclab.studies.trials.plan import Plan

distributed = pytest.importorskip("distributed")

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
TINY = {"decisions": 2000, "test_games": 5, "settings": {"units": 16, "parallel_games": 8}}
PATIENCE_SECONDS = 180


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}

    def start(self):
        contact = self.folder / "scheduler.json"
        self.scheduler = self.dask("scheduler", "--port", "0", "--scheduler-file", contact)
        until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]
        for name in ("first", "second"):
            alone = "--no-nanny", "--nthreads", "1", "--name", name
            self.workers[name] = self.dask("worker", self.address, *alone)
        with distributed.Client(self.address) as client:
            client.wait_for_workers(2, PATIENCE_SECONDS)

    def dask(self, *arguments):
        # Its folder is not the test's, so that no file of the test can be found from it.
        program = [sys.executable, "-m", "dask", *map(str, arguments), *LOCAL]
        self.processes.append(subprocess.Popen(program, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run(keys, out, jobs=None, scheduler=None):
    plans = {"sweep": Plan.read(keys)}
    return run_study(plans, lambda _: Report("", []), Path(out), jobs, scheduler, False)


def stored(out):
    return len(list(Path(out, "trials").glob("*.json")))


def test_a_cluster_gives_the_same_rows_and_loses_no_trial_with_a_worker(cluster, small_dqn):
    def idle_team(view):
        return [None for ghost in view.ghosts]

    small_dqn.save("start.safetensors")
    Path("maze.lay").write_text("%%%%%%%\n%P...o%\n%.%%%.%\n%....G%\n%%%%%%%\n")
    Path("bot.py").write_text("def bot(view):\n    return open('way.txt').read()\n")
    Path("way.txt").write_text("left")
    variants = {
        "new": TINY,
        "from a file": {"start": "start.safetensors", "decisions": 2000},
        "on a maze file": TINY | {"maze": "maze.lay"},
        "untrained": {"agent": "start.safetensors"},
        "in Python": {"agent": "bot.py", "ghosts": idle_team},
    }
    keys = {"seeds": 2, "test_games": 5, "keep_agents": True, "variants": variants}
    one, two = run(keys, "one", jobs=1), run(keys, "two", jobs=2)
    assert {row["status"] for row in one.rows} == {"ok"}
    assert run(keys, "dask", scheduler=cluster.address).rows == one.rows == two.rows
    for agent in Path("one/agents").iterdir():
        assert agent.read_bytes() == Path("dask/agents", agent.name).read_bytes()

    keys = TINY | {"decisions": 20_000, "seeds": 10}
    with ThreadPoolExecutor(1) as pool, distributed.Client(cluster.address) as client:
        sweep = pool.submit(run, keys, "shaken", scheduler=cluster.address)
        until(lambda: stored("shaken") and all(client.processing().values()))
        cluster.workers["first"].kill()
        assert sweep.result().rows == run(keys, "calm").rows

    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(run, keys | {"seeds": 1000}, "cut", scheduler=cluster.address)
        until(lambda: stored("cut"))
        cluster.scheduler.terminate()
        with pytest.raises(PaclabError, match="is gone"):
            sweep.result()


def test_a_client_is_used_and_left_open_and_the_loss_of_all_workers_is_told(monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(cluster_module, "POLL_SECONDS", 0.05)
    alone = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, processes=False, **alone
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        keys = {"agent": "random", "seeds": 2, "test_games": 5}
        assert run(keys, "dask", scheduler=client).rows == run(keys, "here").rows
        sweep = pool.submit(run, keys | {"seeds": 300, "test_games": 500}, "cut", scheduler=client)
        until(lambda: stored("cut"))
        local.scale(0)
        with pytest.raises(PaclabError, match=r"no workers any more.*same command goes on"):
            sweep.result()


def test_an_address_that_is_none_is_a_mistake():
    with pytest.raises(PaclabError, match="no Dask scheduler"):
        paclab.sweep(TINY, scheduler="tcp://127.0.0.1:port")
    assert not Path("runs").exists()


def test_a_missing_extra_names_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    Path("sweep.toml").write_text("seeds = 1")
    result = cli("sweep", "sweep.toml", "--scheduler", "tcp://127.0.0.1:0", status=2)
    assert 'pip install ".[cluster]"' in result.stderr
