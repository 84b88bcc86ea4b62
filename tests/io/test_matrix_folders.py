"""Folders with one quantification for each sample, and transcripts summed into genes."""

import gzip

import numpy as np
import pytest

from coexa.io import read_expression
from coexa.model import CoexaError
from tests.support import note, recorded, shared_file

COUNTS = np.array([[10, 0, 7], [200, 150, 90], [31, 42, 53]])
STAR_TOTALS = "N_unmapped\t9\t9\t9\nN_multimapping\t4\t4\t4\nN_noFeature\t1\t900\t1\n"
SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{id}\t900\t700.5\t1.5\t{n}\n"
TOOLS = {
    "{}/quant.sf": SALMON,
    "{}_quant/salmon/quant.sf.gz": SALMON,
    "{}/abundance.tsv": (
        "target_id\tlength\teff_length\test_counts\ttpm\n",
        "{id}\t9\t7\t{n}\t1.5\n",
    ),
    "{}.genes.results": (
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
        "{id}\tT1,T2,T3\t900.00\t700.50\t{n}.00\t1.50\t2.50\n",
    ),
    "{}_ReadsPerGene.out.tab": (STAR_TOTALS, "{id}\t{n}\t50\t60\n"),
    "{}ReadsPerGene.out.tab": (STAR_TOTALS, "{id}\t500\t1\t{n}\n"),
    "{0}x/{0}.rna_seq.augmented_star_gene_counts.tsv": (
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
        "stranded_second\ttpm_unstranded\nN_unmapped\t\t\t9\t9\t9\t\n",
        "{id}\tSym\tprotein_coding\t{n}\t50\t60\t1.5\n",
    ),
    "{}.featureCounts.txt": (
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tx.bam\n",
        "{id}\t1\t5\t9\t+\t4\t{n}\n",
    ),
    "{}.htseq.txt.gz": ("__no_feature\t99\n", "{id}\t{n}\n"),
    "{}.counts": ("feature\tcount\n", "{id}\t{n}\n"),
}


def write(folder, pattern, ids=("G1", "G2", "G3"), counts=COUNTS):
    head, row = TOOLS[pattern]
    paths = [folder / pattern.format(sample) for sample in "ABC"]
    for path, column in zip(paths, np.transpose(counts), strict=True):
        text = head + "".join(row.format(id=i, n=n) for i, n in zip(ids, column, strict=True))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return paths


@pytest.mark.parametrize("pattern", TOOLS)
def test_each_tools_folder_is_a_matrix_of_counts(tmp_path, pattern):
    first, *_ = write(tmp_path, pattern)
    (tmp_path / "samples.tsv").write_text("sample\tdiet\nA\tlow\nB\tlow\nC\thigh\n")
    (tmp_path / "notes.txt").write_bytes(b"\0\1")
    x = read_expression(tmp_path)
    assert (x.genes, x.samples) == (("G1", "G2", "G3"), ("A", "B", "C"))
    assert (x.values.tolist(), x.source.reading.scale) == (COUNTS.tolist(), "counts")
    assert read_expression(tmp_path, samples="A,C").values.tolist() == COUNTS[:, ::2].tolist()
    if TOOLS[pattern][1].count("\t") > 1:
        with pytest.raises(CoexaError, match="of one sample"):
            read_expression(first)


def test_rows_are_joined_by_id_and_other_ids_are_refused(tmp_path):
    _, second, _ = write(tmp_path, "{}.counts")
    before = read_expression(tmp_path).source.sha256
    second.write_text("G3\t42\nG1\t0\nG2\t150\n")
    x = read_expression(tmp_path)
    assert x.values.tolist() == COUNTS.tolist() and x.source.sha256 != before
    second.write_text("G1\t0\nG2\t150\n")
    with pytest.raises(CoexaError, match=r"B.counts and .*A.counts list different ids \(G3\)"):
        read_expression(tmp_path)


def test_a_sample_that_failed_is_never_lost_silently(tmp_path):
    _, second, _ = write(tmp_path, "{}/quant.sf")
    second.write_text(second.read_text()[:-9])
    with pytest.raises(CoexaError, match=r"B/quant\.sf is cut short"):
        read_expression(tmp_path)
    second.unlink()
    assert note(read_expression(tmp_path), "no-counts").items == ("B",)
    write(tmp_path / "flat", "{}.counts")[1].write_text("")
    assert note(read_expression(tmp_path / "flat"), "no-counts").items == ("B.counts",)


def test_strands_are_chosen_by_the_counts_or_by_layer(tmp_path):
    first, *_ = write(tmp_path, "{}ReadsPerGene.out.tab")
    assert read_expression(tmp_path).source.reading.layer == "stranded_second"
    assert (read_expression(tmp_path, layer="stranded_first").values == 1).all()
    first.write_text(STAR_TOTALS + "".join(f"G{n}\t500\t250\t250\n" for n in (1, 2, 3)))
    mixed = read_expression(tmp_path)
    assert (mixed.values == 500).all() and note(mixed, "mixed-strands").items == ("B", "C")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{0}\t{1}"),
        ("TXNAME,GENEID\n", "{0},{1}"),
        ("gene,tx\n", "{1},{0}"),
        ("tx\tg\n", "{n}\t{0}\t{1}"),
    ],
)
def test_transcripts_are_summed_as_by_tximport(tmp_path, save, header, row):
    peer = recorded("tximport")
    write(tmp_path / "salmon", "{}/quant.sf", peer["ids"], peer["counts"])
    table = save(header + "\n".join(row.format(*pair, n=n) for n, pair in enumerate(peer["map"])))
    x = read_expression(tmp_path / "salmon", tx2gene=table)
    assert list(x.genes) == peer["genes"]
    np.testing.assert_allclose(x.values, peer["sums"], rtol=1e-12)
    assert list(note(x, "transcripts-without-genes").items) == peer["ids"][-2:]


def test_transcripts_without_their_genes(tmp_path, save):
    write(tmp_path / "salmon", "{}/quant.sf", ["T1.4|G1|x", "T2.4_PAR_Y|G1|y", "T3.1|G2|z"])
    assert "--tx2gene" in note(read_expression(tmp_path / "salmon"), "transcripts").message
    x = read_expression(tmp_path / "salmon", tx2gene=save("T1,G1\nT2,G1\nT3,G2\n"))
    assert x.values[:, 0].tolist() == [210, 31]
    with pytest.raises(CoexaError, match="gives no gene for the transcripts"):
        read_expression(tmp_path / "salmon", tx2gene=save("X1,G1\nX2,G1\n"))


@pytest.mark.parametrize(
    ("name", "shape"),
    [("salmon", (998, 6)), ("kallisto", (998, 6)), ("rsem", (1001, 6)), ("star", (57820, 2))],
)
def test_real_folders(name, shape):
    table = shared_file("formats/tx2gene.tsv.gz") if name in ("salmon", "kallisto") else None
    x = read_expression(shared_file(f"formats/{name}"), tx2gene=table)
    assert x.shape == shape and x.samples[0] in ("ERR188021", "SRR1039508")
