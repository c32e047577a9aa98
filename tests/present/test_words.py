from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.present import words

rates = st.floats(1e-7, 0.9999)


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((0.0556, 0.0847), ["5.6%", "8.5%"]),
        ((0.00002, 0.00035), ["20 ppm", "350 ppm"]),
        ((0.0501, 0.0503), ["5.01%", "5.03%"]),
        ((0, 1), ["0%", "100%"]),
        ((0.9998,), ["99.98%"]),
    ],
)
def test_rates_share_a_unit_and_stay_apart(values, written):
    assert words.rates(*values) == written


@given(rates)
def test_a_rate_reads_back_to_two_figures_and_is_never_none_or_all(value):
    text = words.rate(value)
    read = float(text.replace(",", "").removesuffix("%").removesuffix(" ppm")) / (1e6 if "ppm" in text else 100)
    assert read == pytest.approx(value, rel=0.051)
    assert 0 < read < 1


def test_a_chance_is_never_certain():
    assert [words.chance(p) for p in (0, 0.5, 1)] == ["under 1%", "50%", "over 99%"]


def test_a_range_names_the_year_once_unless_it_changes():
    assert words.day_range(date(2026, 1, 5), date(2026, 3, 1)) == "5 Jan – 1 Mar 2026"
    assert words.day_range(date(2025, 12, 5), date(2026, 3, 1)) == "5 Dec 2025 – 1 Mar 2026"


def test_long_lists_are_cut_short():
    assert [words.listed(list("ABCDE"[:size])) for size in (1, 2, 5)] == ["A", "A and B", "A, B, C and 2 more"]
