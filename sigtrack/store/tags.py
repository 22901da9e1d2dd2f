"""A few short words in one text column, which SQLite and PostgreSQL can both search."""

from collections.abc import Iterable


def tag(word: object) -> str:
    """What to look for with `__contains`."""
    return f",{word},"


def join_tags(words: Iterable[object]) -> str:
    return tag(",".join(sorted({str(word) for word in words})))


def split_tags(column: str) -> list[str]:
    return [word for word in column.split(",") if word]
