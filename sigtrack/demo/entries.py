"""What SIG Node's leads and wranglers have entered."""

from collections.abc import Iterator

from sigtrack.demo.cycles import CURRENT, DemoRelease
from sigtrack.demo.people import NODE
from sigtrack.domain.entries import (
    ActionItem,
    Content,
    Entry,
    Note,
    PlanDecision,
    RetroNote,
    SoftFreeze,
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


def _said(cycle: DemoRelease) -> Iterator[tuple[int, str, Content]]:
    """On which day of the current cycle, and by whom."""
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
