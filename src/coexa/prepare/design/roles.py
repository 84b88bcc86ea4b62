"""What a trait's name suggests about its part in an experiment."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_SUBJECT = """subject subjects subj donor patient individual participant person volunteer pair twin
    family litter mouse rat animal plant"""
_TIME = """time timepoint tp day days hour hours hr hrs minute minutes min week weeks month months
    visit hpi dpi hpf dpf zt ct order"""
_SURVIVAL = "os pfs dfs rfs dss efs survival surv follow followup futime event death censored"
_TECHNICAL = """batch lane run slide plate flowcell chip array date center centre operator kit
    library lib replicate replicates rep reps repeat block plex tmt platform instrument study"""
_TREATMENT = """condition conditions treatment treat group genotype strain tissue dose drug
    infection stimulus stimulation diet mutation"""
_PERSONAL = "sex gender age race ethnicity smoker smoking"
_IDENTIFIER = "id no nr number name code"


def is_subject(trait: str) -> bool:
    """Whether it names who or what was sampled, as "donor" and "PatientID" do."""
    words = _words(trait) - set(_IDENTIFIER.split())
    return bool(words) and words <= set(_SUBJECT.split())


def is_time(trait: str) -> bool:
    """Whether it names when a sample was taken. A survival time does not."""
    return _has(trait, _TIME) and not is_survival(trait) and not is_technical(trait)


def is_survival(trait: str) -> bool:
    """Whether it names a time to an event, or the event."""
    return _has(trait, _SURVIVAL)


def is_technical(trait: str) -> bool:
    """Whether it names how samples were handled, as "batch" and "replicate" do."""
    return _has(trait, _TECHNICAL) and not _has(trait, _TREATMENT)


def is_treatment(trait: str) -> bool:
    """Whether it names something that an experimenter sets."""
    return _has(trait, _TREATMENT) or is_time(trait)


def is_personal(trait: str) -> bool:
    """Whether it names something that is recorded in any cohort, such as sex."""
    return _has(trait, _PERSONAL)


def _has(trait: str, vocabulary: str) -> bool:
    return not _words(trait).isdisjoint(vocabulary.split())


def _words(trait: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(trait)}
