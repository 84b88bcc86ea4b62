"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import doctest
import inspect
import re
import runpy
import shlex

import pytest
from click.testing import CliRunner

import coexa
from coexa.cli import main
from coexa.io import matrices
from tests.support import ROOT, code_blocks, shared_file

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def having(language):
    pages = [page for page in PAGES if code_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@having("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in code_blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize(
    ("page", "data"), [("tutorial.md", "mouse"), ("time-course.md", "fission")]
)
def test_the_tutorials_commands_run(page, data, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(shared_file(data))
    monkeypatch.chdir(tmp_path)
    commands = "".join(code_blocks(ROOT / "docs" / page, "sh")).replace("\\\n", "").splitlines()
    assert commands
    for command in commands:
        result = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output


def test_the_architectures_format_is_read_once_entered(tmp_path, monkeypatch):
    namespace = {}
    exec(code_blocks(ROOT / "docs" / "architecture.md", "python")[1], namespace)
    entered = (namespace["read_scanner"], *matrices.TABLE_FORMATS)
    monkeypatch.setattr(matrices, "TABLE_FORMATS", entered)
    (tmp_path / "x.txt").write_text("[Scanner]\nid;spot;a;b;c\np1;1;1,5;2;3\np2;2;4;5;6\n")
    matrix = coexa.read_expression(tmp_path / "x.txt", samples="a:b")
    assert matrix.values.tolist() == [[1.5, 2], [4, 5]]
    assert (matrix.labels["spot"], matrix.source.reading.format) == (
        ("1", "2"),
        "a scanner's table",
    )


def anchors(page):
    """Those that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_generated_pages_are_current():
    for name, write in runpy.run_path(ROOT / "docs" / "generate.py")["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == write(), "Run docs/generate.py."


def public_functions(module=coexa):
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from public_functions(thing)
        elif inspect.isfunction(thing):
            yield pytest.param(thing, id=f"{module.__name__}.{name}")


@pytest.fixture(scope="module")
def demo_results():
    return coexa.demo(methods=["ward", "kmeans"])


@pytest.mark.parametrize("function", list(public_functions()))
def test_each_public_function_has_an_example_that_runs(
    function, demo_results, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    names = {"coexa": coexa, "results": demo_results}
    example = doctest.DocTestParser().get_doctest(
        function.__doc__, names, function.__name__, None, 0
    )
    failed, _ = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert example.examples
    assert not failed
