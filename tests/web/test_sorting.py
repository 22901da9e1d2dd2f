"""Sorting a list by one of its columns."""

import pytest

from sigtrack.reports.tables import Column, Table
from sigtrack.web.tables import sorted_rows

TURNS = {1: "A triager", 2: None, 3: "A triager", 4: "A reviewer"}


@pytest.mark.parametrize(("sort", "order"), [("turn", [4, 1, 3, 2]), ("-turn", [3, 1, 4, 2])])
def test_rows_that_tie_turn_round_too_and_blank_ones_stay_last(rf, sort, order):
    table = Table("open", "Open", [Column("Turn", TURNS.get)], list(TURNS))

    assert sorted_rows(table, rf.get("/", {"sort": sort})) == order
