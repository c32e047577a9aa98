"""Each mover has a cause of its own, on simulated lines whose faults are known."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.review import CHANGED, blamed
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.review.briefing import review_span
from qcanalysis.review.history import WHOLE_LINE, Part
from tests.retest.builders import log_of
from tests.review.plants import MONDAY, TYPES, inspections_of, simulate_plant
from tests.review.test_review import LAST_WEEK, reviewed

COUNTS = ["inspected", "defective", *TYPES]
IN_LAST_WEEK = f"date >= '{LAST_WEEK}'"


def with_extra(table, where, kind, rate):
    extra = (rate * table.inspected * table.eval(f"{IN_LAST_WEEK} and {where}")).round().astype(int)
    return table.assign(defective=table.defective + extra, **{kind: table[kind] + extra})


def clear_movers(table):
    movers = review_span(inspections_of(table), "week", LAST_WEEK).movers
    return {
        mover.move.part.name: {part.name for part in mover.mostly} for mover in movers if mover.move.is_beyond_chance
    }


def sentences(table, **settings):
    return [f"{each.tag}: {each.verdict.text}" for each in reviewed(table, **settings).lists[0].findings]


def test_one_fault_is_one_mover_that_says_where_it_is():
    table = with_extra(simulate_plant(1, units=600), "product == 'P2' and shift == 'Night'", "Splay", 0.12)
    assert clear_movers(table) == {"P2": {"Night", "Splay"}}
    assert sentences(table)[0].endswith("mostly shift Night and “Splay”.")


def test_a_fault_on_both_shifts_is_not_put_down_to_either():
    assert clear_movers(with_extra(simulate_plant(1, units=600), "product == 'P2'", "Splay", 0.12)) == {"P2": {"Splay"}}


def test_a_product_that_is_nearly_the_whole_line_is_no_mover():
    table = simulate_plant(1, products=2, units=2000, last_week=2, product=0)
    table.loc[table["product"] == "P2", COUNTS] //= 20
    assert list(clear_movers(table)) == [""]


def test_a_move_of_a_fraction_of_a_defect_is_not_listed():
    table = simulate_plant(1, rate=0).assign(defective=lambda rows: (rows.index % 56 == 0).astype(int))
    assert not review_span(inspections_of(table), "week", LAST_WEEK).movers


def rotating(seed, worse_product=1):
    """Each week the products are dealt to four presses, of which one is always bad."""
    rng = np.random.default_rng(seed)
    day, press = np.indices((91, 4)).reshape(2, -1)
    dealt = np.array([rng.permutation(4) for _ in range(13)])[day // 7, press]
    rate = np.where(press == 2, 0.06, 0.02) * np.where((dealt == 0) & (day >= 84), worse_product, 1)
    defective = rng.binomial(1000, rate)
    table = pd.DataFrame(
        {"date": MONDAY + day, "product": dealt.astype(str), "shift": np.char.add("Press", press.astype(str))}
    )
    return table.assign(inspected=1000, defective=defective, Splay=defective, **{"Short shot": 0, "Crack": 0})


def test_a_product_is_not_blamed_for_the_press_that_it_ran_on():
    assert sum(bool(clear_movers(rotating(seed))) for seed in range(20)) <= 1


def test_a_product_that_got_worse_wherever_it_ran_is_still_a_mover():
    assert sum(bool(clear_movers(rotating(seed, worse_product=4))) for seed in range(20)) >= 15


def test_a_second_fault_is_a_second_mover():
    table = with_extra(simulate_plant(1, units=600), "product == 'P2'", "Splay", 0.08)
    assert list(clear_movers(with_extra(table, "product != 'P2'", "Crack", 0.012))) == ["P2", "Crack"]


def test_a_rise_of_the_whole_line_blames_no_shift_or_product():
    (said,) = sentences(simulate_plant(2, units=600, last_week=1.6))
    assert said.startswith("Clearly worse: The whole line: from")


def test_a_rise_that_a_fault_leaves_unexplained_is_that_of_the_rest():
    table = with_extra(simulate_plant(2, units=600, last_week=1.5), "product == 'P1'", "Splay", 0.15)
    assert [said.split(":")[1] for said in sentences(table)] == [" Product P1", " The rest of the line"]


def test_a_change_of_mix_blames_no_shift_and_is_found_whatever_the_rows_are_by():
    table = simulate_plant(7, products=2, units=2000)
    table.loc[table.eval(f"{IN_LAST_WEEK} and product == 'P1'"), COUNTS] //= 20
    (said,) = sentences(table)
    assert said.startswith("Mix: Product P2 went from")


def test_a_new_product_is_named_in_place_of_the_shifts_that_made_it():
    table = with_extra(simulate_plant(3, units=600), "product == 'P4'", "Splay", 0.1)
    said = sentences(table.query(f"{IN_LAST_WEEK} or product != 'P4'"))
    assert said[0].startswith("Came in: Product P4 ran this week but not the week before")
    assert not [each for each in said if each.startswith("Clearly")]


def test_a_column_that_is_filled_in_from_the_result_is_no_mix():
    log = pd.DataFrame(
        {
            "serial": range(28_000),
            "timestamp": pd.date_range("2026-03-09", LAST_WEEK + pd.Timedelta(days=7), 28_001)[:-1],
        }
    )
    failed = log.serial % np.where(log.timestamp >= str(LAST_WEEK), 10, 25) == 0
    log = log.assign(
        serial=log.serial.astype(str), result=np.where(failed, "leak", "PASS"), bin=np.where(failed, "7", "1")
    )
    found = review_span(gather_inspections(log_of(log), None), "week", LAST_WEEK)
    assert (found.comparison.total.judgement, found.comparison.mix_heading()) == ("worse", None)


def test_a_mode_does_not_move_because_another_operation_got_busier():
    unit = np.arange(28_000)
    log = pd.DataFrame({"serial": unit.astype(str), "timestamp": np.datetime64("2026-03-09") + unit // 1000})
    sealing = unit % 4 < np.where(unit >= 21_000, 1, 3)
    log = log.assign(operation=sealing.astype(str), result=np.where(sealing & (unit // 4 % 10 == 0), "leak", "PASS"))
    leak = review_span(gather_inspections(log_of(log), None), "week", LAST_WEEK).comparison.moves[Part(name="leak")]
    assert (leak.before.rate, leak.now.rate) == (0.1, 0.1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("The whole line up by a third", WHOLE_LINE), ("One product of 4 doubled", Part("product", "P2"))],
)
def test_an_innocent_part_is_seldom_a_clear_mover(name, cause):
    assert sum(bool(blamed(seed, **CHANGED[name]) - {cause}) for seed in range(50)) <= 7
