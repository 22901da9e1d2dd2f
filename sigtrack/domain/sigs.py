import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property

from sigtrack.domain.errors import InputError

ALL_SIGS = "all"
SIG_LABEL_PREFIX = "sig/"
# A working group is handled as a SIG whose name keeps its prefix, as in "wg-batch".
WG_PREFIX = "wg-"
_WG_LABEL_PREFIX = "wg/"

_SIG = re.compile(r"(?:sig[-/ _]+|(wg)[-/ _]+)?([a-z0-9][a-z0-9 _-]{0,59})")
_ON_TESTS = re.compile(r"\b(?:ci|triage|scrub|tests?)\b", re.IGNORECASE)
_SAYS_NO_TOPIC = re.compile(
    r"sig|wg|main|regular|(?:bi)?weekly|bi|monthly|meetings?|calls?|ones?|the|our|and|for|of"
)


@dataclass(frozen=True, slots=True)
class Monthly:
    """The meeting is on, or next after, the `nth` such `weekday` of each month."""

    nth: int | None = None  # -1 is the last
    weekday: int | None = None


@dataclass(frozen=True, slots=True)
class Meeting:
    """This is a recurring meeting. What sigs.yaml does not state clearly is None."""

    description: str
    weekday: int | None  # Monday is 0
    starts: time | None
    zone: str | None  # an IANA name
    every_weeks: int | None
    anchor: date | None = None  # the day of any one meeting, which says which weeks it takes
    monthly: Monthly | None = None
    url: str | None = None  # the address of the call
    notes_url: str | None = None
    alternates_with: str | None = None  # another meeting, in the file's words
    subproject: str | None = None  # the name of the one under which it is listed
    # These come from the file's history. The first key is the lasting one, and the rest also work.
    keys: tuple[str, ...] = ()
    main_order: int | None = None  # 1 for the SIG's first main meeting, 2 for its successor

    @property
    def is_on_tests(self) -> bool:
        return bool(_ON_TESTS.search(self.description))


@dataclass(frozen=True, slots=True)
class Subproject:
    name: str
    repos: tuple[str, ...]  # the repositories that it owns whole
    owners: tuple[tuple[str, str], ...] = ()  # the repository and folder of each OWNERS file

    @property
    def homes(self) -> tuple[str, ...]:
        """Return its own repositories or, if it has none, those in which it has folders."""
        return self.repos or tuple(dict.fromkeys(repo for repo, _ in self.owners))


@dataclass(frozen=True)
class Sig:
    name: str  # "api-machinery"
    title: str  # "API Machinery"
    leads: tuple[str, ...] = ()  # logins of the chairs and tech leads
    meetings: tuple[Meeting, ...] = ()  # the main one first, and the subprojects' last
    subprojects: tuple[Subproject, ...] = ()
    stakeholders: tuple[str, ...] = ()  # the SIGs behind a working group
    ended_meetings: tuple[Meeting, ...] = ()  # as they were last listed

    @property
    def full_title(self) -> str:
        if self.name == ALL_SIGS:
            return "All SIGs"
        return f"{'WG' if self.name.startswith(WG_PREFIX) else 'SIG'} {self.title}"

    @cached_property
    def meetings_by_key(self) -> dict[str, Meeting]:
        """Return the listed meetings by the key that names each in addresses and entries."""
        keyed = zip(description_keys(self.meetings), self.meetings, strict=True)
        return {next(iter(meeting.keys), key): meeting for key, meeting in keyed}

    @property
    def main_key(self) -> str | None:
        """Return the key of the main meeting, which is never a subproject's."""
        return next((key for key, x in self.meetings_by_key.items() if not x.subproject), None)

    def subproject_of(self, meeting: Meeting) -> Subproject | None:
        return next((x for x in self.subprojects if x.name == meeting.subproject), None)

    def meetings_on(self, repo: str | None) -> list[str]:
        """Return the keys of the meetings of the subprojects that own a repository whole."""
        names = {each.name for each in self.subprojects if repo in each.repos}
        listed = self.meetings_by_key if names else {}
        return [key for key, meeting in listed.items() if meeting.subproject in names]

    def lasting_key(self, key: str) -> str:
        """Return the first key of the meeting that has this one. An unknown key stays as it is."""
        meetings = (*self.meetings, *self.ended_meetings)
        return next((meeting.keys[0] for meeting in meetings if key in meeting.keys), key)


def description_key(description: str) -> str:
    return "-".join(_words(description))[:80] or "meeting"


def description_keys(meetings: Iterable[Meeting]) -> list[str]:
    keys: list[str] = []
    for place, meeting in enumerate(meetings, start=1):
        key = description_key(meeting.description)
        keys.append(f"{key}-{place}" if key in keys else key)
    return keys


def topic_words(description: str, sig: str) -> set[str]:
    """Return the words that tell a meeting from the SIG's others."""
    words = set(_words(description)) - set(_words(sig))
    return {word for word in words if not _SAYS_NO_TOPIC.fullmatch(word)}


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def match_sig(text: str) -> str | None:
    """Return the short name from `node`, `sig-node`, `sig/node`, `Node` or `wg/batch`."""
    found = _SIG.fullmatch(text.strip().lower())
    return (WG_PREFIX if found[1] else "") + re.sub(r"[ _]+", "-", found[2]) if found else None


def parse_sig(text: str) -> str:
    if name := match_sig(text):
        return name
    raise InputError(f"{text[:40]!r} is not a SIG's name. Write it like node or sig-node.")


def sig_label(sig: str) -> str:
    if sig.startswith(WG_PREFIX):
        return _WG_LABEL_PREFIX + sig.removeprefix(WG_PREFIX)
    return SIG_LABEL_PREFIX + sig


def sigs_of(labels: Iterable[str]) -> list[str]:
    lowered = (label.lower() for label in labels)
    return [
        label.removeprefix(SIG_LABEL_PREFIX)
        for label in lowered
        if label.startswith(SIG_LABEL_PREFIX)
    ]


def groups_of(labels: Collection[str]) -> list[str]:
    """Return the SIGs that the labels name, and then the working groups."""
    lowered = (label.lower() for label in labels)
    working = (x.replace("/", "-", 1) for x in lowered if x.startswith(_WG_LABEL_PREFIX))
    return [*sigs_of(labels), *working]


def has_label_of(sig: str, labels: Iterable[str]) -> bool:
    return sig == ALL_SIGS or sig_label(sig) in map(str.lower, labels)


def unlisted_sig(name: str) -> Sig:
    """Make up a SIG that sigs.yaml does not describe."""
    return Sig(name, name.removeprefix(WG_PREFIX).replace("-", " ").title())
