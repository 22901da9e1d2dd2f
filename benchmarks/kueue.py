"""Measure how right the suggestions and the rot forecasts are, on the real history of Kueue."""

from argparse import Namespace
from collections import Counter
from datetime import UTC, datetime, timedelta

from benchmarks.measuring import print_table
from benchmarks.scratch import configure
from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.items import Event, EventType, Item, ItemType
from sigtrack.domain.prow import SPEECH, approval_in, says_lgtm
from sigtrack.domain.reviews.suggestions import LATELY
from sigtrack.domain.rules import Labels
from sigtrack.domain.triage.rot import next_decay
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import models
from sigtrack.store.items import people
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.save import read_items
from sigtrack.sync import archives
from tests.shared_data import DATA

ARCHIVE = DATA / "github" / "kueue.jsonl.gz"
REPO = "kubernetes-sigs/kueue"
_FIRST_MEETING = datetime(2023, 1, 5, 18, tzinfo=UTC)
_YEARS = ((2023,), (2024,), (2025,), (2023, 2024, 2025))
_ROBOT = "k8s-triage-robot"
_ACTS = {
    "/lifecycle stale": "goes stale",
    "/lifecycle rotten": "goes rotten",
    "/close": "is closed",
}


def run(_: Namespace) -> None:
    if not ARCHIVE.is_file():
        print("\nKueue skipped: SIGTRACK_TEST_DATA names no folder with github/kueue.jsonl.gz.")
        return
    configure(file=ConfigFile(repos={REPO: {"sigs": ["scheduling"]}}))
    archives.load(ARCHIVE, clock.now())
    items = {item.number: item for item in read_items(models.Item.objects.all())}
    print_table("Suggested reviewers, each Thursday", [_suggestions(y, items) for y in _YEARS])
    print_table("The robot's comments, against the forecast of a second before", _rot(items))


def _suggestions(years: tuple[int, ...], items: dict[int, Item]) -> dict[str, str]:
    ours, baseline = [], []
    for at in (_FIRST_MEETING + timedelta(weeks=week) for week in range(156)):
        if at.year not in years:
            continue
        activity = Counter(each.login for each in people.reviews(REPO, at - LATELY, at))
        for row in reviewers_report(resolve_scope("scheduling", {}, at)).need_a_reviewer:
            later = {
                (x.actor or "").lower()
                for x in items[row.number].events
                if x.at > at and is_review(x)
            }
            suggested = (row.command or "").partition("/assign @")[2].lower() or None
            busiest = next(x for x, _ in activity.most_common() if x != (row.author or "").lower())
            ours.append((suggested, suggested in later))
            baseline.append((busiest, busiest in later))
    result = {"Years": " ".join(map(str, years)), "Rows": f"{len(ours):,}"}
    for name, picks in (("Ours", ours), ("Most active", baseline)):
        [(_, most)] = Counter(login for login, _ in picks if login).most_common(1)
        result[f"{name}: reviewed"] = f"{sum(hit for _, hit in picks) / len(picks):.0%}"
        result[f"{name}: busiest"] = f"{most / len(picks):.0%}"
    return result


def is_review(event: Event) -> bool:
    is_verdict = event.type in SPEECH and (says_lgtm(event) or approval_in(event))
    return event.type is EventType.REVIEWED or bool(is_verdict)


def _rot(items: dict[int, Item]) -> list[dict[str, str]]:
    verdicts = {kind: Counter[str]() for kind in ItemType}
    for item in items.values():
        for event in (each for each in item.events if each.actor == _ROBOT):
            if act := next((_ACTS[x] for x in _ACTS if event.text.startswith(x)), None):
                verdicts[item.type][_verdict(item, event.at, act)] += 1
    names = ("Within a day", "Robot later", "Robot sooner", "Not forecast")
    return [
        {"Items": kind, "Comments": f"{found.total():,}"} | {x: f"{found[x]:,}" for x in names}
        for kind, found in verdicts.items()
    ]


def _verdict(item: Item, at: datetime, act: str) -> str:
    then = items_as_of([item.ref], at - timedelta(seconds=1))[item.ref]
    decay = next_decay(then, Labels())
    if decay is None or decay.what != act:
        return "Not forecast"
    if abs(at - decay.at) <= timedelta(days=1):
        return "Within a day"
    return "Robot later" if at > decay.at else "Robot sooner"
