"""Which columns of a pipeline's table are its ids and its samples."""

import numpy as np
import pandas as pd
import pytest

from coexa.io import read_expression
from coexa.model import CoexaError
from tests.support import note

GENES = [f"ENSG{n:02}" for n in range(30)]
COUNTS = pd.DataFrame(
    np.random.default_rng(0).permutation(999)[:120].reshape(30, 4),
    pd.Index(GENES, name="gene_id"),
    ["WT_1", "WT_2", "KO_1", "KO_2"],
)


def with_columns(table, names):
    return table.assign(**dict.fromkeys(names.split(","), 0.5))


@pytest.fixture(params=["file", "frame"])
def read(request, save):
    as_file = request.param == "file"
    return lambda table: read_expression(save(table.to_csv()) if as_file else table)


@pytest.mark.parametrize(
    "others",
    [
        "baseMean,log2FoldChange,lfcSE,stat,pvalue,padj",
        "logFC,AveExpr,t,P.Value,adj.P.Val,B",
        "logFC,logCPM,F,PValue,FDR",
        "mean_WT,WT SD,KO_vs_WT.log2FC,Fold change,p-value (KO vs WT),KO_vs_WT_fdr",
        "WT_1_fpkm,WT_2_fpkm,KO_1_fpkm,KO_2_fpkm,gene_chr,tx_start",
        "WT_1.Detection Pval,WT_2.Detection Pval",
        "Chromosome/scaffold name,Gene % GC content,NCBI gene (formerly Entrezgene) ID",
    ],
)
def test_other_numbers_are_not_samples(read, others):
    x = read(with_columns(COUNTS, others))
    pd.testing.assert_frame_equal(x.to_frame(), COUNTS, check_dtype=False, check_names=False)
    assert {item for each in x.notes for item in each.items} == set(others.split(","))


@pytest.mark.parametrize(
    "names", ["A,B,F,T", "Pvalb_1,FDR_1,SD_1,CPM_1", "log2FC_a,log2FC_b,mean_c,d_avg"]
)
def test_samples_may_be_named_like_statistics(read, names):
    x = read(with_columns(COUNTS.set_axis(names.split(","), axis=1), "padj"))
    assert x.samples == tuple(names.split(","))


def test_counts_are_chosen_among_the_measures_of_tximport(read):
    measures = {"abundance.": COUNTS / 9, "counts.": COUNTS, "length.": COUNTS + 1000}
    x = read(pd.concat([part.add_prefix(name) for name, part in measures.items()], axis=1))
    np.testing.assert_array_equal(x.values, COUNTS)
    assert len(note(x, "other-columns").items) == 8


@pytest.mark.parametrize(
    "names",
    ["Length,TPM,NumReads", "expected_count,TPM,FPKM", "baseMean,log2FoldChange,lfcSE,stat,padj"],
)
def test_one_sample_or_a_table_of_tests_is_refused(read, names):
    with pytest.raises(CoexaError, match="a column for each sample"):
        read(with_columns(COUNTS[[]], names))


@pytest.mark.parametrize(
    "before",
    [
        {"#chr": "chr1", "start": range(30)},
        {"biotype": ["coding", "lncRNA"] * 15},
        {"Gene Title": [f"protein {n}" for n in range(30)]},
        {"symbol": [f"S{n}" if n % 5 else "NA" for n in range(30)]},
        {"No.": range(1, 31)},
        {"": range(1, 31), "X": range(5, 35)},
    ],
)
def test_ids_are_found_behind_other_columns(save, before):
    table = pd.concat([pd.DataFrame(before), COUNTS.reset_index()], axis=1)
    x = read_expression(save(table.to_csv(index=False)))
    assert (list(x.genes), x.samples) == (GENES, tuple(COUNTS))


def test_ids_may_follow_counts(save):
    x = read_expression(save(COUNTS.assign(gene=GENES).to_csv(index=False)))
    assert (list(x.genes), x.samples) == (GENES, tuple(COUNTS))


def test_numbers_stay_the_ids_beside_symbols_with_gaps(save):
    table = COUNTS.set_axis(range(100, 130))
    table.insert(0, "symbol", [None, *GENES[1:]])
    assert read_expression(save(table.to_csv())).genes[:2] == ("100", "101")


def test_sorted_numbers_are_ids_without_a_header(save):
    ids = sorted(map(str, range(1, 200, 3)))
    x = read_expression(save("".join(f"{name}\t7\t0\n" for name in ids)))
    assert (list(x.genes), x.shape[1]) == (ids, 2)


def test_the_strands_of_star_are_not_samples(save):
    with pytest.raises(CoexaError, match="one sample, in three ways"):
        read_expression(save("N_unmapped\t9\t9\t9\nN_multimapping\t4\t4\t4\nG1\t7\t1\t6\n"))


def test_classes_do_not_name_points(save):
    points = (COUNTS / 8).assign(species=["a", "b"] * 15)
    assert read_expression(save(points.to_csv(index=False))).shape == (30, 4)


def test_traits_beside_transposed_genes_are_labels(save):
    x = read_expression(save(COUNTS.T.assign(age=[3, 4, 5, 6]).to_csv()), transpose=True)
    assert (list(x.genes), x.sample_labels) == (GENES, {"age": tuple("3456")})


def test_pasted_tables_must_line_up(save):
    def pasted(second):
        parts = [COUNTS.iloc[:, :2].reset_index(), second.iloc[:, 2:].reset_index()]
        return save(pd.concat(parts, axis=1).to_csv(index=False))

    np.testing.assert_array_equal(read_expression(pasted(COUNTS)).values, COUNTS)
    with pytest.raises(CoexaError, match=r"line 2, under 'gene_id': 'ENSG00' and 'ENSG29'"):
        read_expression(pasted(COUNTS[::-1]))


def test_a_long_table_is_refused(save):
    long = COUNTS.reset_index().melt("gene_id", var_name="sample")
    with pytest.raises(CoexaError, match="Pivot it"):
        read_expression(save(long.to_csv(index=False)))
