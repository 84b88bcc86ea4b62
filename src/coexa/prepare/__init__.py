"""From the matrix as it was read to the matrix that methods see."""

from dataclasses import replace

from coexa._parallel import thread_pool
from coexa.model import Expression, Recipe, Traits
from coexa.prepare import cleaning, scale
from coexa.prepare.apply import apply
from coexa.prepare.checks import check_samples
from coexa.prepare.confounding import check_confounding
from coexa.prepare.covariates import without_covariates
from coexa.prepare.design import from_sheet, from_values
from coexa.prepare.order import canonical
from coexa.prepare.subset import subset_of
from coexa.prepare.work import Prepared

__all__ = ["Prepared", "apply", "prepare"]

_ROUNDING = 1e-9
"""A range this small, after arithmetic on a log scale, is no variation."""


def prepare(expression: Expression, recipe: Recipe, traits: Traits | None = None) -> Prepared:
    """Clean, transform and filter a matrix as the recipe says, and check its samples.

    The genes and samples are put in canonical order first, so no sum depends on the input's order.
    """
    with thread_pool():
        expression = subset_of(expression, recipe.subset, traits)
        expression = canonical(cleaning.without_spacers(expression))
        work = Prepared(expression, from_sheet(expression.samples, traits, recipe))
        work = cleaning.without_missing_codes(cleaning.without_infinities(work))
        work = cleaning.without_gappy(work, recipe.max_missing)
        work = _on_log_scale(work, recipe.input_scale)
        if recipe.covariates:
            work = without_covariates(work, recipe.covariates, traits)
            assert traits is not None
            notes = check_confounding(recipe.covariates, traits, expression.samples, work.design)
            work = cleaning.without_constant(work.changed(work.values, *notes), _ROUNDING)
        work = cleaning.most_variable(work, recipe)
        design = from_values(work.design, work.expression, work.removed, work.size_factors)
        work = replace(work, design=design)
        return work.changed(work.values, *check_samples(work.expression, traits, design))


def _on_log_scale(work: Prepared, given: str) -> Prepared:
    found = scale.recognise(work.values) if given == "auto" else given
    if found == "log":
        return cleaning.without_constant(scale.left_alone(work) if given == "auto" else work)
    work = scale.with_size_factors(work, found)
    # Constant genes go first, or dividing by the size factors would make them vary.
    work = scale.to_log_scale(cleaning.without_constant(work), given == "auto")
    return cleaning.without_constant(work, _ROUNDING)
