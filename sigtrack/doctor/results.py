from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # there was nothing to check it on
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Result:
    level: Level
    subject: str
    found: str
    remedy: str = ""


def ok(subject: str, found: str) -> Result:
    return Result(Level.OK, subject, found)


def unknown(subject: str, found: str) -> Result:
    return Result(Level.UNKNOWN, subject, found)


def warning(subject: str, found: str, remedy: str) -> Result:
    return Result(Level.WARNING, subject, found, remedy)


def fault(subject: str, found: str, remedy: str) -> Result:
    return Result(Level.FAULT, subject, found, remedy)
