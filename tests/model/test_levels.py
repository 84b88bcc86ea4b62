import numpy as np
import pytest

from coexa.model.levels import has_order, level_codes, level_names, ordered_levels
from coexa.model.survival import survival_outcomes


@pytest.mark.parametrize(
    "levels",
    [
        "T0 T15 T120",
        "untreated 30min 2h 1d",
        "day2 day10 week2",
        "-24h 0h 1.5h 12h",
        "D0 D3 D14",
        "DMSO 10nM 1uM",
        "pre post",
        "WT_ctl WT_drug KO_ctl KO_drug",
        "early mid late",
        "veh E2",
        "F M",
    ],
)
def test_levels_come_in_their_natural_order(levels):
    values = np.array(["", *reversed(levels.split())])
    assert ordered_levels(values).tolist() == levels.split()


def test_stages_that_only_the_alphabet_orders_are_not_a_sequence():
    assert has_order(np.array(["baseline", "week2", "week12"]))
    assert not has_order(np.array(["seedling", "juvenile", "adult"]))


def test_numbers_are_named_as_they_were_typed():
    values = np.array([120, np.nan, 0.5, 15])
    assert level_names(values) == ["0.5", "15", "120"]
    assert level_codes(values).tolist() == [2, -1, 0, 1]


TIMES, EVENTS = np.arange(1.0, 21), np.arange(20) % 3 == 0


@pytest.mark.parametrize(
    ("time", "status", "yes", "no"),
    [
        ("OS.time", "OS", 1.0, 0.0),
        ("time", "status", 2.0, 1.0),
        ("futime", "fustat", 1.0, 0.0),
        ("PFS_MONTHS", "PFS_STATUS", "1:PROGRESSION", "0:CENSORED"),
        ("Overall survival (days)", "vital_status", "Dead", "Alive"),
        ("survivalTime", "censored", 0.0, 1.0),
        ("time_to_relapse", "relapse", "yes", "no"),
        ("t.dmfs", "e.dmfs", 1.0, 0.0),
        ("follow_up_years", "event", "TRUE", "FALSE"),
    ],
)
def test_survival_is_found_however_it_is_spelt(time, status, yes, no):
    columns = {"age": TIMES + 40, "er_status": 1.0 * ~EVENTS, time: TIMES}
    (outcome,) = survival_outcomes(columns | {status: np.where(EVENTS, yes, no)})
    assert outcome.columns == (time, status)
    assert np.array_equal(outcome.event, EVENTS)


def test_each_endpoint_has_its_own_events_and_two_columns_of_times_are_one():
    columns = {
        "days_to_last_follow_up": np.where(EVENTS, np.nan, TIMES),
        "days_to_death": np.where(EVENTS, TIMES, np.nan),
        "vital_status": np.where(EVENTS, "Dead", "Alive"),
        "PFI": 1.0 * ~EVENTS,
        "PFI.time": TIMES / 2,
    }
    overall, progression = survival_outcomes(columns)
    assert np.array_equal(overall.time, TIMES)
    assert progression.columns == ("PFI.time", "PFI")


@pytest.mark.parametrize(
    "columns",
    [
        {"time": TIMES % 4, "status": 1.0 * EVENTS},
        {"time": TIMES, "status": np.where(EVENTS, "infected", "mock")},
        {"days": TIMES, "smoking_status": 1.0 * EVENTS},
        {"age_years": TIMES, "status": 1.0 * EVENTS},
    ],
)
def test_a_time_course_or_an_age_is_not_survival(columns):
    assert not survival_outcomes(columns)


def test_a_column_called_censor_could_mean_either():
    (outcome,) = survival_outcomes({"survival": TIMES, "censor": 1.0 * EVENTS})
    assert outcome.event is None
