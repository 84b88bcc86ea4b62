"""A method's page, from its declaration."""

from collections.abc import Iterable
from inspect import cleandoc

from coexa.model import Method, Parameter


def method_page(method: Method) -> str:
    """Markdown that also reads well as plain text."""
    traits = [
        method.family.capitalize(),
        "modules may overlap" if method.overlaps else "disjoint modules",
        "may leave genes out" if method.leaves_out else "assigns every gene",
        "seeded" if method.random else "not random",
        f"needs {method.needs}",
    ]
    facts = [f"- {'; '.join(traits)}.", f"- Cost: {method.cost}", f"- Source: {method.citation}"]
    parameters = parameter_list(method.parameters)
    parts = [f"## {method.name}", method.summary, "\n".join(facts), cleandoc(method.notes)]
    return "\n\n".join(filter(None, [*parts, parameters and f"Parameters:\n\n{parameters}"]))


def parameter_list(parameters: Iterable[Parameter]) -> str:
    """One Markdown item for each."""
    return "\n".join(map(_parameter, parameters))


def _parameter(parameter: Parameter) -> str:
    default = "" if parameter.default in (None, ()) else f"; default {parameter.default}"
    return f"- `{parameter.name}` ({parameter.accepts}{default}). {parameter.help}"
