"""Pages, files and messages share this wording."""

from collections.abc import Iterable, Sequence
from enum import StrEnum


def spelled(key: object) -> str:
    """Turn a key like `at_risk` into words like "At risk"."""
    return key.label if isinstance(key, Labelled) else str(key).replace("_", " ").capitalize()


def count(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number with its noun, like "1 KEP" or "2 KEPs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Round to a whole percentage, but never to a certainty."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def sentence(phrases: Iterable[str]) -> str:
    text = ", ".join(dict.fromkeys(phrases))
    return text[:1].upper() + text[1:]


def first_few(names: Sequence[str], most: int = 2) -> str:
    """Join the first few names, and say how many are left out."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def shortened(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


def marked(text: str, is_edited: bool) -> str:
    return f"{text} (edited)" if is_edited else text


class Labelled(StrEnum):
    @property
    def label(self) -> str:
        return spelled(self.value)


def with_full_stop(text: str) -> str:
    """Return the text with a full stop, unless it has an ending of its own."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
