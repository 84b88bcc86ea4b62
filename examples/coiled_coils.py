"""Cluster coiled coils by affinity propagation, as in Bodenhofer et al. 2011.

    python examples/coiled_coils.py sequences.tsv results/

The table has the columns id, sequence and register (one heptad letter, a to g, per residue). If
it has a class column too, such as dimer or trimer, each class is clustered on its own.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import coexa
from coexa import coiled_coils, plots


def clusters_of(table: pd.DataFrame, preference: float) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each cluster's name, and its rows of the table with the exemplar first."""
    for kind, coils in table.groupby("class"):
        kernel = coiled_coils.kernel(coils["sequence"], coils["register"])
        similarity = coexa.Similarity(kernel, coils["id"])
        clusters = coexa.cluster(similarity, "affinity", preference=preference)
        print(f"{kind}: {len(clusters)} clusters, {clusters.status}. {clusters.reason}")
        for index, exemplar in enumerate(clusters.exemplars):
            members = coils.assign(similarity=kernel[exemplar], exemplar=similarity.items[exemplar])
            ranked = sorted(clusters[index], key=lambda i: (i != exemplar, -kernel[exemplar, i]))
            yield f"{kind}-{index + 1}", members.iloc[ranked]


def describe(name: str, members: pd.DataFrame, alignment: coiled_coils.Alignment) -> str:
    """The aligned members as text. Residues of the commonest patterns are capitals."""
    width = members["id"].str.len().max() + 2
    return "\n".join(
        [
            f"{name}: {len(members)} sequences, exemplar {members['id'].iloc[0]}",
            *(f"  {pattern}: in {count}" for pattern, count in alignment.patterns),
            " " * width + alignment.register,
            *(members["id"].str.ljust(width) + list(alignment.rows)),
            "\n",
        ]
    )


def main(path: Path, folder: Path, preference: float = -1) -> None:
    """Write clusters.tsv, alignments.txt and one logo for each cluster."""
    table = pd.read_csv(path, sep=None, engine="python", dtype=str, keep_default_na=False)
    if missing := {"id", "sequence", "register"} - set(table):
        raise coexa.CoexaError(f"{path} needs the columns {', '.join(sorted(missing))}.")
    table["class"] = table.get("class", "coil")
    folder.mkdir(parents=True, exist_ok=True)
    rows, texts = [], []
    for name, members in clusters_of(table, preference):
        alignment = coiled_coils.align(members["sequence"], members["register"])
        rows.append(members.assign(cluster=name, aligned=alignment.rows))
        texts.append(describe(name, members, alignment))
        plots.sequence_logo(alignment).savefig(folder / (re.sub(r"\W", "-", name) + ".png"))
    pd.concat(rows).to_csv(folder / "clusters.tsv", sep="\t", index=False)
    (folder / "alignments.txt").write_text("".join(texts), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="the table of sequences, TSV or CSV")
    parser.add_argument("folder", type=Path, help="where to write the results")
    parser.add_argument("--preference", type=float, default=-1, help="higher gives more clusters")
    try:
        main(**vars(parser.parse_args()))
    except (coexa.CoexaError, OSError) as error:
        parser.error(str(error))
