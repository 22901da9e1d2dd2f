from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # there was nothing to check it on
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Diagnosis:
    level: Level
    subject: str
    found: str
    remedy: str = ""


def ok(subject: str, found: str) -> Diagnosis:
    return Diagnosis(Level.OK, subject, found)


def unknown(subject: str, found: str) -> Diagnosis:
    return Diagnosis(Level.UNKNOWN, subject, found)


def warning(subject: str, found: str, remedy: str) -> Diagnosis:
    return Diagnosis(Level.WARNING, subject, found, remedy)


def fault(subject: str, found: str, remedy: str) -> Diagnosis:
    return Diagnosis(Level.FAULT, subject, found, remedy)
