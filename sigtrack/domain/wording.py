"""Words that pages, files and messages share."""

from enum import StrEnum


def spelled(key: object) -> str:
    """`at_risk` as "At risk"."""
    return str(key).replace("_", " ").capitalize()


def count(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


class Labelled(StrEnum):
    @property
    def label(self) -> str:
        return spelled(self)
