"""The figures, and their files."""

import re
import subprocess
import sys
import zlib
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import coexa
from coexa.report import figures, method_plots
from coexa.report.drawing import Axis, Box, Image, Panel, Text, as_pdf, as_svg
from coexa.report.drawing.layout import lay_out, placed_marks, text_width
from coexa.report.samples import ShownTrait
from coexa.report.trees import average_dendrogram
from coexa.report.view import ModuleView

PIXELS = np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8)


def drawing(text):
    marks = [Image((0, 1), (1, 0), PIXELS), Text(0.5, 0.5, text)]
    return [[Panel(100, 80, Axis(0, 1), Axis(0, 1), marks)]]


def test_an_svg_holds_its_text_and_its_image():
    root = ElementTree.fromstring(as_svg(drawing("<a & b>\x01")))
    assert root.find(".//{*}text").text == "<a & b> "
    address = root.find(".//{*}image").get("{http://www.w3.org/1999/xlink}href")
    picture = imread(BytesIO(b64decode(address.split(",")[1])))
    np.testing.assert_array_equal((255 * picture[::200, ::150]).round(), PIXELS)


def test_a_pdf_finds_each_of_its_objects():
    file = as_pdf(drawing("(é) −1"))
    table = file[int(file.split()[-2]) :].decode()
    starts = [int(line[:10]) for line in table.splitlines() if line.endswith(" n ")]
    assert [file[start:].split()[:3] for start in starts] == [
        [b"%d" % number, b"0", b"obj"] for number in range(1, 7)
    ]
    stream = re.search(rb"/Length (\d+) >>\nstream\n", file)
    content = zlib.decompress(file[stream.end() :][: int(stream[1])]).decode()
    assert "(é) –1".encode("cp1252").hex() in content


def test_a_pdf_embeds_a_font_for_letters_that_helvetica_lacks():
    assert b"DejaVu" in as_pdf(drawing("TNF-α"))
    assert b"DejaVu" not in as_pdf(drawing("−1… 中"))


def test_writing_a_folder_does_not_import_matplotlib(cohort, tmp_path):
    code = "import sys, coexa; coexa.load(sys.argv[1]).save(sys.argv[2]); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code, cohort.folder, tmp_path])
    assert b"matplotlib" not in imported
    names = {file.name for file in (tmp_path / "figures").iterdir()}
    assert names == {
        f"{n}.{k}" for n in ("heatmap", "module_traits", "ranking") for k in ("svg", "pdf")
    }


def test_no_text_is_cut_off(cohort, course):
    for view in (ModuleView(cohort.results), ModuleView(course.results)):
        drawn = figures.drawings(view, figures.OF_ANALYSIS)
        drawn |= {n: draw(view, "M1") for n, draw in figures.OF_MODULE.items() if n != "embedding"}
        assert len(drawn) >= 10
        for name, layout in zip(drawn, map(lay_out, drawn.values()), strict=True):
            for text in (mark for mark in placed_marks(layout) if isinstance(mark, Text)):
                share, length = (
                    ("start", "middle", "end").index(text.anchor) / 2,
                    text_width(text.text, text.size),
                )
                start = text.y - (1 - share) * length if text.upright else text.x - share * length
                room = layout.height if text.upright else layout.width
                assert 0 <= start <= room - length, (name, text)


def test_a_profile_is_the_mean_and_standard_error_of_each_group(course):
    eigengene = course.results.eigengenes.set_index("module").loc["M1"]
    conditions = eigengene.groupby(eigengene.index.str[:-2], sort=False)
    axes = coexa.plots.profile(course.results, "M1").axes[0]
    assert [tick.get_text() for tick in axes.get_xticklabels()][:3] == ["T0", "T5", "T15"]
    curve, bars = (line.get_ydata() for line in axes.lines[:2])
    np.testing.assert_allclose(curve, conditions.mean()[:6])
    np.testing.assert_allclose((bars[1::3] - bars[::3]) / 2, conditions.sem()[:6])


def test_a_subjects_repeated_samples_count_once(course):
    samples = ModuleView(course.results).samples
    samples.subjects = np.repeat([0, 1, 2], [30, 3, 3])
    values = np.repeat([0.0, 1, 5], [30, 3, 3])
    group = ShownTrait.of("group", np.array(["a"] * 36))
    means, errors = samples.means(values, group, np.ones(36, bool))
    assert (means[0], errors[0]) == pytest.approx((2, (7 / 3) ** 0.5))


@pytest.mark.parametrize(
    ("values", "kind", "positions"),
    [
        ([0, 15, 60] * 2, "series", [0, 15, 60]),
        ([0, 1, 1000] * 2, "series", [0, 1, 2]),
        ([1, 2, 3, 4, 5, 5], "measurement", []),
    ],
)
def test_a_number_is_a_series_if_its_values_repeat(values, kind, positions):
    trait = ShownTrait.of("dose", np.array(values, float))
    assert (trait.kind, trait.positions) == (kind, positions)


def test_the_samples_components_and_tree_are_the_usual_ones(course):
    values = course.results.dataset.expression.to_frame()[ModuleView(course.results).samples.names]
    points = (values.T - values.mean(axis=1)).to_numpy()
    likeness = ModuleView(course.results).samples.likeness
    left, strengths, _ = np.linalg.svd(points, full_matrices=False)
    np.testing.assert_allclose(abs(likeness.components), abs(left * strengths)[:, :2], atol=1e-6)
    np.testing.assert_allclose(likeness.shares, strengths[:2] ** 2 / (strengths**2).sum())
    heights = average_dendrogram(squareform(pdist(points)))[1][:, 1, 1]
    np.testing.assert_allclose(heights, hierarchy.average(pdist(points))[:, 2], rtol=1e-5)
    np.testing.assert_allclose(likeness.brackets[:, 1, 1], heights, rtol=1e-5)


def test_a_count_of_one_has_a_bar(cohort):
    panel = method_plots.module_counts(ModuleView(cohort.results))[0][0]
    bars, numbers = panel.marks[::2], [text.text.strip() for text in panel.marks[1::2]]
    assert "1" in numbers
    assert all(isinstance(bar, Box) and bar.x[1] - bar.x[0] > 0.2 for bar in bars)


@pytest.mark.parametrize(
    ("figure", "options", "message"),
    [
        ("profile", {"trait": "wieght"}, "Did you mean 'weight'"),
        ("profile", {"by": "weight"}, "too many values"),
        ("module", {"name": "M0"}, "Unknown module"),
        ("preservation", {}, "preserve"),
        ("embedding", {}, "single cells"),
    ],
)
def test_what_cannot_be_drawn_is_explained(cohort, figure, options, message):
    with pytest.raises(coexa.CoexaError, match=message):
        cohort.results.plot(figure, **options)
