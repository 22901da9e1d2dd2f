"""Order a list's rows, on its page and in every export.

A sort is the key of a column, after a dash if it descends.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from math import inf
from typing import Any, TypeVar

from sigtrack.reports.tables import UNKNOWN, Cell, Column, Link, ProwCommand, Table

T = TypeVar("T")


def sorted_table(table: Table[T], sort: str) -> Table[T]:
    return replace(table, rows=[table.rows[place] for place in row_order(table, sort)])


def row_order(table: Table[Any], sort: str) -> list[int]:
    """Return the rows' indexes in order. Descending reverses ties too, and blanks come last."""
    filled, blank = ascending(table, sort)
    return [*(reversed(filled) if sort.startswith("-") else filled), *blank]


def ascending(table: Table[Any], sort: str) -> tuple[list[int], list[int]]:
    """Return the indexes of the rows that have a value, in order, and then those of the rest."""
    column, places = sort_column(table, sort), range(len(table.rows))
    if column is None:
        return [], list(places)
    if table.left_out:
        raise ValueError(f"The list {table.key} was cut by a RowLimit, so it cannot be sorted.")
    keys: list[Any] = [
        column.sort_key(row) if column.sort_key else _natural_key(column.value(row))
        for row in table.rows
    ]
    filled = sorted((x for x in places if keys[x] is not None), key=keys.__getitem__)
    return filled, [x for x in places if keys[x] is None]


def sort_column(table: Table[T], sort: str) -> Column[T] | None:
    return next((x for x in table.columns if sort and x.key == sort.removeprefix("-")), None)


def sorted_fields(value: T, tables: Iterable[Table[Any]], sort: str) -> T:
    """Return a copy of a report in which every tuple of the tables' rows is in order."""
    by_row_type: dict[type, Table[Any]] = {}
    # A row that is a plain tuple cannot be told from a list of rows.
    for table in (x for x in tables if x.rows and is_dataclass(type(x.rows[0]))):
        if sort_column(table, sort) or type(table.rows[0]) not in by_row_type:
            by_row_type[type(table.rows[0])] = table
    result: T = _sorted_within(value, by_row_type, sort)
    return result


def _sorted_within(value: Any, tables: Mapping[type, Table[Any]], sort: str) -> Any:
    # What a row holds stays as it is: there, a position can have a meaning.
    if type(value) in tables:
        return value
    if type(value) is tuple:
        if value and (table := tables.get(type(value[0]))):
            return tuple(sorted_table(replace(table, rows=value), sort).rows)
        return tuple(_sorted_within(each, tables, sort) for each in value)
    if isinstance(value, dict):
        return {key: _sorted_within(each, tables, sort) for key, each in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value))
        return replace(value, **{x: _sorted_within(getattr(value, x), tables, sort) for x in names})
    return value


def _natural_key(cell: Cell) -> tuple[float, list[str]] | None:
    """Return a key that puts #99 before #100 and 1.9 before 1.30, or None for a blank cell."""
    plain = cell.text if isinstance(cell, Link | ProwCommand) else cell
    if plain in (None, "", UNKNOWN):
        return None
    if isinstance(plain, int | float):
        return plain, []
    text = plain.isoformat() if isinstance(plain, date) else " ".join(str(plain).casefold().split())
    return inf, [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text)]
