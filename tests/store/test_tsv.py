import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from coexa.store.tsv import as_tsv

ROW = st.tuples(
    st.text('ab\t"\n é', max_size=4),
    st.floats().map(lambda x: x + 0.0),  # −0 and 0 are one value
    st.integers(-5, 5),
    st.booleans(),
)


@given(st.lists(ROW, max_size=12))
def test_writes_what_pandas_writes(rows):
    table = pd.DataFrame(rows, columns=["te\txt", "real", "whole", "flag"])
    expected = table.to_csv(sep="\t", index=False, float_format="%.10g", lineterminator="\n")
    assert as_tsv(table).decode() == expected


def test_single_precision_keeps_only_its_own_digits():
    assert (
        as_tsv(pd.DataFrame({"a": np.float32([0.123, np.nan]), "b": 1})) == b"a\tb\n0.123\t1\n\t1\n"
    )


def test_correlations_are_written_as_any_other_numbers():
    values = np.append(np.arange(-1000, 1001) / 1000, [np.nan] * 3).reshape(-1, 4)
    table = pd.DataFrame(values).rename(index="g{}".format).reset_index()
    assert as_tsv(table.astype(dict.fromkeys(range(4), np.float32))) == as_tsv(table)
