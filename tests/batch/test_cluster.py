import json
import os
import socket
import threading
import time
from contextlib import closing

import psutil
import pytest

from fourdmem_harness import cluster
from fourdmem_harness.checkers import Checker
from fourdmem_harness.cluster import ClusterError, ClusterRunner

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def two_workers():
    with local_cluster(2) as running:
        yield running


def batch(cli, address, data=b'{"gold": 1, "answer": 1}'):
    return cli("harness", "math-verify", "--batch", "-", "--scheduler", address, stdin=data)


def test_a_run_is_graded_on_the_cluster(cli, two_workers, saved):
    file = saved([{"gold": ["1", "2"], "responses": [2, 3, 3], "rel_tol": 0.1}])
    found = cli("grade", file, "--scheduler", two_workers.scheduler_address, "--json").json
    assert (found["verdicts"], found["maj_at"]["3"]["value"]) == ({"true": 1, "false": 2}, 0)


def test_no_line_is_lost_when_a_worker_is_killed(cli, two_workers):
    victim = psutil.Process(two_workers.workers[0].pid)

    def kill_once_it_works():
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if victim.children():
                victim.kill()
                return
            time.sleep(0.01)

    killer = threading.Thread(target=kill_once_it_works)
    killer.start()
    cases = [{"id": n, "gold": f"sqrt({n * n})", "answer": n + n % 2} for n in range(60)]
    ran = batch(cli, two_workers.scheduler_address, "\n".join(map(json.dumps, cases)).encode())
    killer.join()
    assert not victim.is_running()
    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert [line["id"] for line in lines] == list(range(60))
    assert [line["verdict"] for line in lines] == ["true", "false"] * 30
    assert ran.code == 0


def test_a_line_that_kills_every_worker_gets_its_own_verdict(two_workers):
    with closing(ClusterRunner(two_workers.scheduler_address)) as runner:
        verdict = runner.submit(Checker(lambda: os._exit(1), ()), {})()
    assert verdict[:2] == ("error", "every Dask worker that took this line died")


def test_a_cluster_without_workers_ends_the_batch(cli, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.2)
    with local_cluster(0) as empty:
        ran = batch(cli, empty.scheduler_address)
        assert ran.err == f"fourdmem: the cluster at {empty.scheduler_address} has no workers\n"
    assert ran.code == 3


def test_a_scheduler_that_goes_away_ends_the_batch(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 2)
    with local_cluster(0) as empty:
        runner = ClusterRunner(empty.scheduler_address)
        pending = runner.submit(Checker(print, ()), {})
    with closing(runner), pytest.raises(ClusterError, match="lost the Dask scheduler"):
        pending()


def test_an_address_where_nothing_listens_gets_one_line(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        ran = batch(cli, address)
    assert (ran.err, ran.code) == (f"fourdmem: no Dask scheduler answers at {address}\n", 3)
