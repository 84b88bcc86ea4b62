"""coexa study."""

from typing import Any

import click

import coexa
from coexa.cli import _options as shared


@click.command("study")
@shared.output("DIR")
@click.option(
    "--method",
    "methods",
    metavar="NAME[:KEY=VALUE,...]",
    multiple=True,
    help="A method or a variant, such as kmeans:starts=1 or model-based:k=bic. Repeat it for "
    "more.  [default: complete, kmeans, pam, som, model-based, tight]",
)
@click.option("--replicates", metavar="N", help="Draws of the clusters.  [default: 10]")
@click.option(
    "--type",
    "types",
    metavar="[I|II|III]",
    multiple=True,
    help="Only scattered genes (I), noise (II) or both (III).",
)
@shared.seed
@shared.resources
def command(**options: Any) -> None:
    """Score methods against simulated truth, as Thalamuthu et al. 2006 did."""
    from coexa.cli._terminal import progress

    with progress() as shown:
        scores = coexa.study(progress=shown, **shared.given(options)).scores
    means = scores.pivot_table("weighted_rand", "method", "type", dropna=False, sort=False)
    click.echo("Mean weighted Rand index, by type of perturbation:\n")
    click.echo(
        means.rename_axis(index=None, columns=None).to_string(float_format="%.3f", na_rep="-")
    )
    if missing := scores.weighted_rand.isna().sum():
        click.echo(f"\n{missing:,} of {len(scores):,} runs have no score; scores.tsv says why.")
    click.echo(f"\nReport: {options['output'] / 'report.html'}")
