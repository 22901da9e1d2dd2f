"""Invent what SIG Node's leads and wranglers have entered."""

from collections.abc import Iterator
from datetime import date

from sigtrack.demo.cycles import CURRENT, DemoRelease
from sigtrack.demo.people import NODE
from sigtrack.domain.entries import (
    ActionItem,
    Content,
    Decision,
    Entry,
    Note,
    PlanDecision,
    RetroNote,
    SoftFreeze,
    Topic,
    Wrangler,
)

ID_PREFIX = "demo-"
_WRANGLERS = {
    "noor_haddad": (7451, 7723, 7912, 7935, 8392, 8417),
    "felix_brandt": (7971, 8163, 8231, 8436, 8449, 8463),
}


def entries(cycle: DemoRelease) -> Iterator[Entry[Content]]:
    for index, (day, author, content) in enumerate(_said(cycle)):
        yield Entry(f"{ID_PREFIX}{index}", cycle.day(day + 0.75), author, content)
    yield from _meetings(cycle)


def _meetings(cycle: DemoRelease) -> Iterator[Entry[Content]]:
    """The last meeting reached one of its two topics."""
    sig, last, coming = NODE.sig, cycle.day(50).date(), cycle.day(57).date()

    def entry(name: str, day: float, author: str, content: Content) -> Entry[Content]:
        return Entry(f"{ID_PREFIX}{name}", cycle.day(day), author, content)

    def topic(day: date, text: str, link: str | None = None) -> Topic:
        return Topic(sig=sig, day=day, text=text, link=link)

    reached = f"{ID_PREFIX}beta"
    decided = "It stays in the release, if its code is up for review by Friday."
    to_do = "Find a second reviewer for the rollback code."
    yield entry(
        "beta", 47, "noor_haddad", topic(last, "Can this still make the release?", "KEP-7723")
    )
    yield entry("rota", 48, "anjali_rao", topic(last, "A rota for triaging flaky tests"))
    yield entry(
        "decided", 50.8, NODE.chair, Decision(sig=sig, topic_id=reached, day=last, text=decided)
    )
    yield entry(
        "reviewer",
        50.8,
        NODE.chair,
        ActionItem(sig=sig, day=last, topic_id=reached, text=to_do, owner="noor_haddad"),
    )
    yield entry(
        "api", 51, "felix_brandt", topic(coming, "Is a new field the right API?", "KEP-8392")
    )


def _said(cycle: DemoRelease) -> Iterator[tuple[int, str, Content]]:
    """Yield each entry's day in the current cycle, its author and its content."""
    yield 8, NODE.chair, SoftFreeze(sig=NODE.sig, release=CURRENT, day=cycle.day(44).date())
    for login, keps in _WRANGLERS.items():
        for kep in keps:
            yield 20, NODE.chair, Wrangler(kep=kep, release=CURRENT, login=login)
    for day, author, kep, text in (
        (47, "noor_haddad", 7723, "Pinged the author on Slack twice; no answer yet."),
        (50, "felix_brandt", 8231, "The author expects to leave WIP on Monday."),
    ):
        yield day, author, Note(kep=kep, release=CURRENT, text=text)

    following = CURRENT + 1
    yield (
        51,
        NODE.chair,
        PlanDecision(kep=8004, release=following, decision="accepted", priority="high"),
    )
    yield (
        51,
        NODE.chair,
        PlanDecision(
            kep=8197, release=following, decision="declined", reason="No runtime supports it yet."
        ),
    )

    last = CURRENT + -1
    yield (
        -9,
        NODE.chair,
        RetroNote(sig=NODE.sig, release=last, went_well=True, text="Wranglers posted every week."),
    )
    for owner, text in (
        ("tomas_lindqvist", "Ask for API review on the day that a pull request opens."),
        ("anjali_rao", "Set a soft freeze for betas."),
    ):
        yield -9, NODE.chair, ActionItem(sig=NODE.sig, release=last, text=text, owner=owner)
