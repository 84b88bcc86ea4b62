import subprocess
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from numba.core import event

import coexa
from coexa.cli import _precompile


@pytest.mark.parametrize(
    ("threads", "cache", "started"), [(None, "cache", 1), ("1", "cache", 0), (None, None, 0)]
)
def test_one_process_helps_to_compile_where_its_work_can_be_used(
    threads, cache, started, monkeypatch
):
    monkeypatch.setattr(subprocess, "Popen", popen := Mock())
    monkeypatch.setattr(_precompile, "available_cores", lambda: 2)
    kernel = SimpleNamespace(stats=SimpleNamespace(cache_path=cache))
    with _precompile.precompiling(threads):
        for _ in range(2):
            with event.trigger_event("numba:compile", {"dispatcher": kernel}):
                pass
    assert popen.call_count == popen.return_value.kill.call_count == started


def test_it_reaches_the_scores_though_a_method_fails(monkeypatch):
    monkeypatch.setattr(coexa, "cluster", cluster := Mock(side_effect=coexa.CoexaError("No.")))
    monkeypatch.setattr(coexa, "score", score := Mock(wraps=coexa.score))
    _precompile._analyse_backwards()
    assert cluster.call_args.args[1].name == "stable"
    score.assert_called_once()
