"""Find the samples of a matrix among the names in a sample sheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from coexa.io.limits import MAX_SAMPLES
from coexa.io.names import sample_key, short_names

Join = Callable[[Sequence[str], Sequence[str]], dict[str, str]]
"""Given a sheet's names and the samples: the name of each sample that has one."""


def by_name(names: Sequence[str], samples: Sequence[str]) -> dict[str, str]:
    """Each sample's spelling among `names`: itself, or else the only one with the same key."""
    spare, wanted = set(names).difference(samples, [""]), set(samples).difference(names)
    found = {sample: sample for sample in samples if sample not in wanted}
    if wanted:
        listed = sorted(spare)  # paths of alignments are shortened as the matrix's were
        keys = dict(zip(listed, map(sample_key, short_names(listed)), strict=True))
        keys |= {sample: sample_key(sample) for sample in wanted}
        uses, by_key = Counter(keys.values()), {keys[name]: name for name in spare}
        found |= {s: by_key[keys[s]] for s in wanted if keys[s] in by_key and uses[keys[s]] == 2}
    return found


def by_prefix(names: Sequence[str], samples: Sequence[str]) -> dict[str, str]:
    """The longest name that each sample begins with, as a TCGA aliquot does with its patient's.

    Failing that, the only name that begins with each sample. A column whose names repeat is one of
    groups, and joins nothing.
    """
    filled = [name for name in names if name]
    if len(set(filled)) < 0.9 * len(filled) or len(samples) > MAX_SAMPLES:
        return {}
    if found := _extending(samples, filled):
        return found
    longer = _extending(set(filled), samples)
    uses = Counter(longer.values())
    return {sample: name for name, sample in longer.items() if uses[sample] == 1}


def _extending(longer: Iterable[str], shorter: Iterable[str]) -> dict[str, str]:
    keys = {name: sample_key(name) for name in shorter if any(map(str.isalpha, name))}
    uses = Counter(keys.values())
    by_key = {key: name for name, key in keys.items() if uses[key] == 1}
    stems = {name: filter(by_key.__contains__, _stems(name)) for name in longer} if by_key else {}
    return {name: by_key[key] for name, found in stems.items() if (key := next(found, None))}


def _stems(name: str) -> Iterator[str]:
    """The keys of the beginnings of a name that end with a whole word or number, longest first."""
    for end in range(len(name) - 1, 0, -1):
        last, following = name[end - 1], name[end]
        if following in "._- /" or (last.isdigit() and following.isalpha()):
            yield sample_key(name[:end])
