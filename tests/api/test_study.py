import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import coexa
from coexa.analysis.study import CONDITIONS, variants
from coexa.cli import main
from coexa.scoring.agreement import weighted_rand
from tests.support import run

QUICK = "kmeans:starts=1"


class Counting(coexa.Progress):
    def __init__(self):
        self.reused = []

    def finished(self, label, reused=False):
        self.reused.append(reused)


def timeless(study):
    return study.scores.drop(columns="seconds")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return coexa.study(QUICK, types="II", replicates=2, seed=5, output=folder, threads=2), folder


def test_the_conditions_are_the_papers():
    assert [condition.type for condition in CONDITIONS] == ["I"] * 7 + ["II"] * 6 + ["III"] * 12
    assert len({condition[1:] for condition in CONDITIONS}) == 25


def test_variants_start_from_the_papers_settings():
    settings = variants(["kmeans", "kmeans:starts=1, k=gap", "single", "stable"])
    assert [setting.parameters for setting in settings.values()] == [
        {"k": 15, "starts": 100, "init": "random"},
        {"k": "gap", "starts": 1, "init": "random"},
        {"k": 15, "distance": "euclidean"},
        {},
    ]


def test_a_score_can_be_repeated_by_hand(finished):
    study, _ = finished
    data = coexa.simulate(sd=0.4, seed=6)
    found = run("kmeans", data.expression.values, seed=6, k=15, starts=1, init="random")
    first, second = study.scores.query("sd == 0.4").weighted_rand
    assert second == weighted_rand(data.truth.labels, found.labels)
    row = study.summary.query("sd == 0.4")[["replicates", "mean", "standard_error"]]
    assert row.to_numpy()[0] == pytest.approx([2, (first + second) / 2, abs(first - second) / 2])


def test_writes_tables_figures_and_a_report(finished):
    study, folder = finished
    written = pd.read_csv(folder / "scores.tsv", sep="\t")
    assert written.weighted_rand.to_numpy() == pytest.approx(study.scores.weighted_rand.to_numpy())
    assert {file.name for file in (folder / "figures").iterdir()} == {
        *("curves.svg", "curves.pdf", "heatmaps.svg", "heatmaps.pdf")
    }
    assert f"{study.summary['mean'][0]:.3f}" in (folder / "report.html").read_text("utf-8")


def test_more_replicates_do_only_the_new_ones(finished):
    options = {"types": "II", "replicates": 3, "seed": 5}
    progress = Counting()
    more = coexa.study(QUICK, output=finished[1], progress=progress, **options)
    assert progress.reused == [True] * 12 + [False] * 6
    pd.testing.assert_frame_equal(
        timeless(more), timeless(coexa.study(QUICK, threads=1, **options))
    )


def test_refuses_the_folder_of_another_study(finished):
    with pytest.raises(coexa.CoexaError, match="different analysis"):
        coexa.study("kmeans:starts=2", output=finished[1])


def test_dask_gives_the_same_scores(finished):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(n_workers=1, **local) as client:
        remote = coexa.study(QUICK, types="II", replicates=2, seed=5, scheduler=client)
    pd.testing.assert_frame_equal(timeless(remote), timeless(finished[0]))


def test_a_failing_method_is_recorded_and_the_rest_go_on():
    def broken(profiles):
        raise RuntimeError("no luck")

    study = coexa.study([broken, "ward:k=silhouette"], types="II", replicates=1)
    failed, others = (rows for _, rows in study.scores.groupby("method"))
    assert set(failed.reason) == {"RuntimeError: no luck"}
    assert failed.weighted_rand.isna().all()
    assert others.estimated_k.iloc[0] == 15
    bars = study.plot("estimated_k").axes[0].patches
    assert [bar.get_center()[1] for bar in bars] == pytest.approx(list(others.estimated_k))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method kmean", "Did you mean 'kmeans'"),
        ("--method kmeans:start=1", "Did you mean 'starts'"),
        ("--method kmeans:starts", "starts must be"),
        ("--method ward --method ward", "Two of"),
        ("--type IV", "Unknown type"),
        ("--replicates 0", "replicates must be"),
    ],
)
def test_bad_options_write_nothing(arguments, message, tmp_path):
    result = CliRunner().invoke(main, ["study", "-o", str(tmp_path), *arguments.split()])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.output


def test_the_study_command_prints_the_means(tmp_path):
    arguments = f"--method {QUICK} --type II --replicates 1".split()
    result = CliRunner().invoke(main, ["study", "-o", str(tmp_path), *arguments])
    mean = pd.read_csv(tmp_path / "summary.tsv", sep="\t")["mean"].mean()
    assert f"{QUICK} {mean:.3f}" in result.output


def test_the_simulate_command_writes_what_coexa_reads_and_overwrites_nothing(tmp_path):
    arguments = ["simulate", "-o", str(tmp_path), "--scattered", "0.5", "--seed", "2"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    expected, read = coexa.simulate(0.5, seed=2), coexa.read_expression(tmp_path / "expression.tsv")
    assert np.allclose(read.values, expected.expression.values)
    assert np.array_equal(coexa.read_modules(tmp_path / "truth.tsv").sizes, expected.truth.sizes)
    assert CliRunner().invoke(main, arguments).exit_code == 2
    assert CliRunner().invoke(main, [*arguments, "--force"]).exit_code == 0
