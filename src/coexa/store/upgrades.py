"""One step per old format, each from that format's index to the next one's."""

from typing import Any


def upgraded(content: Any, format_number: int) -> Any:
    """An index of any released format, in the current one."""
    for step in _STEPS[format_number - 1 :]:
        content = step(content)
    return content


def _from_1(content: Any) -> Any:
    if "dataset" not in content:
        return content
    dataset, provenance = content["dataset"]["value"], content["provenance"]
    samples = list(range(len(dataset["expression"]["value"]["samples"])))
    dataset["design"] = _typed(
        "Design", {"conditions": samples, "subjects": samples, "datasets": [0] * len(samples)}
    )
    provenance["methods"] = {n: _typed("MethodFacts", m) for n, m in provenance["methods"].items()}
    provenance["inputs"] = [_typed("InputFile", file) for file in provenance["inputs"]]
    return content | {
        "tables": _typed("Tables", content["tables"]),
        "provenance": _typed("Provenance", provenance),
    }


def _typed(kind: str, fields: Any) -> Any:
    return {"$": kind, "value": fields}


_STEPS = (_from_1,)
