"""A method's page, from its declaration."""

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
    parameters = "\n".join(map(_parameter, method.parameters))
    parts = [f"## {method.name}", method.summary, "\n".join(facts), cleandoc(method.notes)]
    return "\n\n".join(filter(None, [*parts, parameters and f"Parameters:\n\n{parameters}"]))


def _parameter(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f"; default {parameter.default}"
    return f"- `{parameter.name}` ({parameter.accepts}{default}). {parameter.help}"
