"""A real scheduler and two workers, all on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

SWEEP = ["sweep", "P123", "--from", "random", "--from", "P12", "--jitter", "0.2", "--runs", "2500"]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def start(tmp_path_factory):
    """Starts a Python module, by default in an empty folder of its own, and ends it afterwards."""
    with ExitStack() as stack:

        def launch(*arguments, cwd=None):
            process = subprocess.Popen(
                [sys.executable, "-m", *arguments], cwd=cwd or tmp_path_factory.mktemp("node")
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        yield launch


def cluster(start, count=2, cwd=None):
    address, quiet = (
        free_address(),
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    scheduler = start("dask", "scheduler", "--port", address.rsplit(":")[-1], *quiet)
    workers = [
        start("dask", "worker", address, "--nthreads", "1", "--no-nanny", *quiet, cwd=cwd)
        for _ in range(count)
    ]
    with Client(address, timeout=60) as client:
        if count:
            client.wait_for_workers(count, timeout=60)
    return address, scheduler, workers


def wait_for_a_chunk(process):
    while not list(Path("remote").glob("chunks/*.csv")):
        assert process.poll() is None
        time.sleep(0.02)


def test_losing_a_worker_changes_no_row(start, cubecut):
    address, _, workers = cluster(start)
    sweep = start("cubecut", *SWEEP, "--out", "remote", "--scheduler", address, cwd=Path.cwd())
    wait_for_a_chunk(sweep)
    workers[0].kill()
    assert not Path("remote/rows.csv").exists()
    assert sweep.wait(300) == 0
    assert cubecut(*SWEEP, "--out", "local").status == 0
    assert Path("remote/rows.csv").read_bytes() == Path("local/rows.csv").read_bytes()


def test_losing_the_scheduler_ends_the_command(start, cubecut):
    address, scheduler, _ = cluster(start)
    sweep = start("cubecut", *SWEEP, "--out", "remote", "--scheduler", address, cwd=Path.cwd())
    wait_for_a_chunk(sweep)
    scheduler.kill()
    assert sweep.wait(120) == 3


def test_an_unreachable_scheduler(cubecut):
    result = cubecut(*SWEEP, "--out", "remote", "--scheduler", free_address())
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "no Dask scheduler answers" in result.err


def test_search_and_atlas_give_on_a_cluster_what_they_give_here(start, cubecut):
    address, _, _ = cluster(start)
    search = "search", 9, 6, "--goal", 2266, "--time-limit", 300, "--json"
    assert cubecut(*search, "--scheduler", address).json == cubecut(*search).json
    assert cubecut("atlas", 4, "--out", "remote", "--scheduler", address).status == 0
    assert cubecut("atlas", 4, "--out", "local").status == 0
    assert Path("remote/classes.csv").read_bytes() == Path("local/classes.csv").read_bytes()


def test_a_scheduler_without_workers_gets_a_message(start, cubecut, monkeypatch):
    monkeypatch.setattr("cubecut.runtime.parallel.cluster._WORKER_SECONDS", 1)
    result = cubecut(*SWEEP, "--out", "remote", "--scheduler", cluster(start, 0)[0])
    assert (result.status, result.err.count("has no workers")) == (2, 2)


def test_losing_every_worker_ends_the_command(start, cubecut):
    address, _, (worker,) = cluster(start, 1)
    sweep = start("cubecut", *SWEEP, "--out", "remote", "--scheduler", address, cwd=Path.cwd())
    wait_for_a_chunk(sweep)
    worker.kill()
    assert sweep.wait(120) == 3


def test_a_worker_with_another_version_is_refused(start, cubecut, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "cubecut.py").write_text("__version__ = '0.0.1'")
    result = cubecut(*SWEEP, "--out", "remote", "--scheduler", cluster(start, 1, other)[0])
    assert (result.status, "has cubecut 0.0.1" in result.err) == (2, True)
    assert not Path("remote/chunks").exists()


def test_the_cases_of_a_proof_run_on_a_cluster(start, cubecut, monkeypatch):
    monkeypatch.setattr("cubecut.exact.sat.splitting.CONFLICTS_IN_A_CASE", 1)
    monkeypatch.setattr("cubecut.exact.sat.cadical._CONFLICTS_IN_A_SLICE", range(30, 31))
    address, _, _ = cluster(start)
    assert cubecut("verify", "S(4) > 3", "--work", "work", "--scheduler", address).status == 0
    assert len(list(Path("work").glob("*/*.json.gz"))) == 9
