import runpy

import pandas as pd
import pytest

import coexa
from coexa.coiled_coils import align, kernel
from tests.support import ROOT, shared_file

EXAMPLE = runpy.run_path(str(ROOT / "examples" / "coiled_coils.py"))


@pytest.fixture
def table():
    return pd.read_csv(shared_file("coiled_coils/sequences.tsv"), sep="\t")


def test_kernel_counts_shared_patterns():
    pair = ["LKEL", "lkql"], ["abcd", "abcd"]
    assert kernel(*pair, normalise=False).tolist() == [[6, 3], [3, 6]]
    assert kernel(*pair)[0, 1] == 0.5
    assert kernel(*pair, max_gap=0, normalise=False)[0, 1] == 1
    assert kernel(["LKEL", "LKEL"], ["abcd", "defg"], max_gap=0)[0, 1] == 0


def test_alignment_keeps_the_register_and_marks_the_commonest_pattern():
    aligned = align(["IAALEKELAAL", "ELQQL", "LSTL"], ["abcdefgabcd", "gabcd", "abcd"], patterns=1)
    assert aligned.rows == ("iaalekeLaaL", "------eLqqL", "-------LstL")
    assert aligned.register == "abcdefgabcd"
    assert [(str(pattern), count) for pattern, count in aligned.patterns] == [("L..L at a", 3)]


@pytest.mark.parametrize(
    ("sequences", "registers", "message"),
    [
        (["LKEL"], [], "one register for each"),
        (["LKEL", "L-EL"], ["abcd"] * 2, "Sequence 2"),
        (["LKEL"], ["abc"], "must be 4 letters"),
        (["LKEL"], ["abcx"], "from a to g"),
    ],
)
def test_bad_sequences_are_refused(sequences, registers, message):
    with pytest.raises(coexa.CoexaError, match=message):
        kernel(sequences, registers)


def test_the_papers_sequences_give_its_13_dimer_and_4_trimer_clusters(table):
    clusters = [members for _, members in EXAMPLE["clusters_of"](table, -1)]
    exemplars = [94, 121, 136, 138, 154, 188, 212, 215, 338, 353, 444, 467, 477, 18, 19, 25, 46]
    sizes = [47, 41, 26, 37, 20, 25, 35, 12, 18, 23, 20, 15, 66, 24, 22, 32, 14]
    assert [members["id"].iloc[0] for members in clusters] == [f"PDB{e}" for e in exemplars]
    assert [len(members) for members in clusters] == sizes
    nets = [members["similarity"].iloc[1:].sum() - 1 for members in clusters]
    assert [sum(nets[:13]), sum(nets[13:])] == pytest.approx([49.2027, 11.3620], abs=1e-4)


def test_the_example_takes_a_table_to_clusters_alignments_and_logos(tmp_path):
    rows = [f"{kind}{i},{kind * 3}{'AST'[i]},abcd" for kind in "IL" for i in range(3)]
    (tmp_path / "coils.csv").write_text("\n".join(["id,sequence,register", *rows]))
    EXAMPLE["main"](tmp_path / "coils.csv", tmp_path / "out", preference=0.2)
    clusters = pd.read_csv(tmp_path / "out" / "clusters.tsv", sep="\t")
    assert clusters["exemplar"].tolist() == ["I0"] * 3 + ["L0"] * 3
    assert "LL at a: in 3" in (tmp_path / "out" / "alignments.txt").read_text()
    assert {logo.name for logo in tmp_path.glob("out/*.png")} == {"coil-1.png", "coil-2.png"}


def test_the_exemplar_must_be_one_of_the_sequences():
    with pytest.raises(coexa.CoexaError, match="from 0 to 1"):
        align(["LKEL", "LKQL"], ["abcd", "abcd"], exemplar=2)
