"""A real scheduler and worker processes, on loopback."""

import os
import socket
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster, Worker

import coexa
from coexa.sweep.runner import Resources
from tests.support import FEW_METHODS, assert_same_tables, experiment
from tests.sweep.conftest import LOCAL

TABLE, SETS = experiment()


@pytest.mark.parametrize("gene_sets", [SETS, None], ids=["gene sets", "held-out samples"])
def test_workers_give_what_threads_give(cluster, gene_sets):
    options = {"gene_sets": gene_sets, "methods": FEW_METHODS}
    remote = coexa.run(TABLE, scheduler=cluster.scheduler_address, **options)
    assert_same_tables(remote, coexa.run(TABLE, **options))


def test_a_worker_derives_each_product_once(cluster):
    def run(derived, **_):
        where = {"process": os.getpid(), "matrix": id(derived.similarity())}
        return coexa.Clustering.from_labels([0] * derived.n_genes, details=where)

    number = coexa.Integer("number", help="")
    numbered = [{"number": n} for n in range(8)]
    method = coexa.Method(
        name="m", summary="", run=run, parameters=(number,), grid=lambda _: numbered
    )
    results = coexa.run(
        TABLE, gene_sets=SETS, methods=[method], scheduler=cluster.scheduler_address
    )
    places = {tuple(run.clustering.details.values()) for run in results.runs[1:]}
    assert len(places) == len({process for process, _ in places} - {os.getpid()})


def test_a_worker_that_dies_midway_changes_nothing(cluster, tmp_path):
    marker, client_process = tmp_path / "died", os.getpid()

    def dies_once(profiles):
        if os.getpid() != client_process and not marker.exists():
            marker.touch()
            os._exit(1)
        return (profiles[:, 0] > 0).astype(int)

    options = {"gene_sets": SETS, "methods": {**FEW_METHODS, "fragile": dies_once}}
    with Client(cluster, set_as_default=False) as client:
        remote = coexa.run(TABLE, scheduler=client, **options)
    assert marker.exists()
    assert_same_tables(remote, coexa.run(TABLE, **options))


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("coexa.sweep.dask._CONNECT_SECONDS", 0.3)
    with socket.socket() as closed, pytest.raises(coexa.CoexaError, match="Cannot reach"):
        closed.bind(("127.0.0.1", 0))
        coexa.run(TABLE, methods=FEW_METHODS, scheduler=f"127.0.0.1:{closed.getsockname()[1]}")


def test_an_adaptive_cluster_is_woken_and_its_workers_set_the_limit(monkeypatch):
    monkeypatch.setattr("coexa.sweep.runner.machine_memory", lambda: 1)
    idle = LocalCluster(n_workers=0, memory_limit="3GB", processes=False, protocol="tcp", **LOCAL)
    with idle, Client(idle, set_as_default=False) as client:
        idle.adapt(minimum=0, maximum=1, interval="50ms")
        assert Resources(scheduler=client).memory_limit() == 3 * 10**9


@pytest.fixture
def without_coexa(tmp_path):
    """Start a program of Dask's, in a Python that cannot import coexa."""
    started = []

    def start(program, *arguments):
        code = (
            f"import sys; sys.modules['coexa'] = None; from distributed.cli.{program} import main"
        )
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-c", f"{code}; main()", *options, *arguments]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_only_the_workers_need_coexa(without_coexa, tmp_path):
    file = str(tmp_path / "scheduler.json")
    without_coexa("dask_scheduler", "--port", "0", "--scheduler-file", file)
    with Client(scheduler_file=file, set_as_default=False, timeout=60) as client:
        address = client.scheduler.address
        worker = client.sync(_start_worker, address)
        options = {"gene_sets": SETS, "methods": FEW_METHODS}
        assert_same_tables(
            coexa.run(TABLE, scheduler=client, **options), coexa.run(TABLE, **options)
        )
        client.sync(worker.close)
        without_coexa("dask_worker", address, "--no-nanny", "--nthreads", "1")
        with pytest.raises(coexa.CoexaError, match="A Dask worker has no coexa"):
            coexa.run(TABLE, scheduler=client, **options)


async def _start_worker(address):
    return await Worker(address, nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
