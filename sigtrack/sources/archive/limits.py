"""Keep a small file from costing much time or memory. docs/limits.md lists the figures."""

import io
from dataclasses import dataclass
from typing import Any

from sigtrack.domain.errors import InputError

MAX_LINE_LENGTH = 16_000_000
MAX_VALUES = 1_000_000  # in a line; parsed, each takes many times its length
MAX_DEPTH = 20  # our own records reach 3
MAX_EVENTS = 100_000  # as many as a sync fetches, so that every dump loads
MAX_EXPANSION = 100
FREE_CHARACTERS = 20_000_000  # up to here, a file may expand as much as it likes
MAX_IDLE_LINES = 100_000
IDLE_LINES_PER_RECORD = 10


class CountedFile(io.RawIOBase):
    """This file knows how much has been read, which a pipe cannot tell."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer) or 0
        self.bytes_read += count
        return count


@dataclass
class Budget:
    """Reading goes on only while it is in proportion to the file's size and to its records."""

    file: CountedFile
    characters: int = 0
    lines: int = 0
    records: int = 0

    def spend(self, line: str) -> None:
        """Count a line, and raise InputError if it is too much."""
        self.characters += len(line)
        self.lines += 1
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"longer than {MAX_LINE_LENGTH:,} characters")
        if self.characters > max(FREE_CHARACTERS, MAX_EXPANSION * self.file.bytes_read):
            raise InputError(
                f"the file expands to more than {MAX_EXPANSION} times its size "
                "(if you trust it, unpack it first)"
            )
        if self.lines - self.records > MAX_IDLE_LINES + IDLE_LINES_PER_RECORD * self.records:
            raise InputError(f"more than {MAX_IDLE_LINES:,} lines are blank, bad or ignored")


def check_breadth(line: str) -> None:
    """Refuse too many values by the punctuation, since parsing is what would take the memory."""
    if len(line) > MAX_VALUES and sum(map(line.count, ",[{")) > MAX_VALUES:
        raise InputError(f"has more than {MAX_VALUES:,} commas and opening brackets")


def check_depth(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise InputError(f"nested more than {MAX_DEPTH} levels deep")
