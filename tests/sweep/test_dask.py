"""A real scheduler and worker processes, on loopback."""

import os
import socket

import pytest
from distributed import Client, LocalCluster

import coexa
from tests.support import FEW_METHODS, assert_same_tables, experiment

TABLE, SETS = experiment()


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="4GB", **options) as local:
        yield local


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
