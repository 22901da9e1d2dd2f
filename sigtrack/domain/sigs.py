import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import time

from sigtrack.domain.errors import InputError

ALL_SIGS = "all"
SIG_LABEL_PREFIX = "sig/"

_SIG = re.compile(r"(?:sig[-/ _]+)?([a-z0-9][a-z0-9 _-]{0,59})")


@dataclass(frozen=True, slots=True)
class Meeting:
    """A recurring meeting. What sigs.yaml does not state clearly is None."""

    description: str
    weekday: int | None  # Monday is 0
    starts: time | None
    zone: str | None  # an IANA name
    every_weeks: int | None


@dataclass(frozen=True, slots=True)
class Sig:
    name: str  # "api-machinery"
    title: str  # "API Machinery"
    leads: tuple[str, ...] = ()  # logins of the chairs and tech leads
    meetings: tuple[Meeting, ...] = ()  # the main one first

    @property
    def full_title(self) -> str:
        return "All SIGs" if self.name == ALL_SIGS else f"SIG {self.title}"


def match_sig(text: str) -> str | None:
    """The SIG's short name, from any of `node`, `sig-node`, `sig/node` and `Node`."""
    found = _SIG.fullmatch(text.strip().lower())
    return re.sub(r"[ _]+", "-", found[1]) if found else None


def parse_sig(text: str) -> str:
    if name := match_sig(text):
        return name
    raise InputError(f"{text[:40]!r} is not a SIG's name. Write it like node or sig-node.")


def sig_label(sig: str) -> str:
    return SIG_LABEL_PREFIX + sig


def sigs_of(labels: Iterable[str]) -> list[str]:
    lowered = (label.lower() for label in labels)
    return [
        label.removeprefix(SIG_LABEL_PREFIX)
        for label in lowered
        if label.startswith(SIG_LABEL_PREFIX)
    ]


def belongs_to(sig: str, labels: Iterable[str]) -> bool:
    """An item belongs to a SIG while it carries the SIG's label."""
    return sig == ALL_SIGS or sig_label(sig) in map(str.lower, labels)


def unlisted_sig(name: str) -> Sig:
    """A SIG that sigs.yaml does not describe."""
    return Sig(name, name.replace("-", " ").title())
