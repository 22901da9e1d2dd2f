"""Measure how well a person's page foretells what Kueue's busiest reviewers went on to review."""

from argparse import Namespace
from collections import Counter
from datetime import UTC, datetime, timedelta

from benchmarks.kueue import ARCHIVE, REPO, is_review
from benchmarks.measuring import print_table
from sigtrack import clock
from sigtrack.catalog import build_report
from sigtrack.domain.items import Item, ItemType
from sigtrack.domain.prow import SPEECH, review_requests
from sigtrack.domain.rules import Activity
from sigtrack.reports.reviews.person import PersonReport
from sigtrack.store import models
from sigtrack.store.items.save import read_items
from sigtrack.sync import archives

_YEAR = 2025
_NEXT = timedelta(days=3)
_LIVE = timedelta(days=30)


def run(_: Namespace) -> None:
    if not ARCHIVE.is_file():
        print("\nSkipped: SIGTRACK_TEST_DATA names no folder with github/kueue.jsonl.gz.")
        return
    archives.load(ARCHIVE, clock.now())
    row = {name.capitalize(): f"{count:,}" for name, count in replay().items()}
    print_table(f"The pages of the six busiest reviewers, each Monday of {_YEAR}", [row])


def replay(weeks: range = range(1, 53)) -> Counter[str]:
    pulls = list(read_items(models.Item.objects.filter(repo=REPO, type=ItemType.PR)))
    reviews = {
        (event.actor, pull.number, event.at)
        for pull in pulls
        for event in pull.events
        if is_review(event) and event.actor != pull.author and not Activity().is_robot(event.actor)
    }
    busiest = Counter(x for x, _ in {(x, n) for x, n, at in reviews if at.year == _YEAR})
    found = Counter[str]()
    for week in weeks:
        now = datetime.fromisocalendar(_YEAR, week, 1).replace(hour=8, tzinfo=UTC)
        opened = [x for x in pulls if x.created_at <= now < (x.closed_at or now + _NEXT)]
        for login, _ in busiest.most_common(6):
            report = build_report("person", None, {"person": str(login)}, now)
            assert isinstance(report, PersonReport)
            shown = [row.number for row in report.to_review]
            soon = {n for x, n, at in reviews if x == login and now < at <= now + _NEXT}
            soon &= {pull.number for pull in opened}
            asked = {x.number for x in opened if _has_a_live_cc(x, str(login).lower(), now)}
            found.update(
                {
                    "pages": 1,
                    "rows": len(shown),
                    "next reviews": len(soon),
                    "on the page": len(soon.intersection(shown)),
                    "in its first five": len(soon.intersection(shown[:5])),
                    "live /cc": len(asked),
                    "of those, on it": len(asked.intersection(shown)),
                }
            )
    return found


def _has_a_live_cc(pull: Item, login: str, now: datetime) -> bool:
    """Tell whether someone's /cc of the last month has had no word from the person since."""
    is_asked = False
    for event in (x for x in pull.events if x.type in SPEECH and now - _LIVE < x.at <= now):
        speaker = (event.actor or "").lower()
        is_asked = dict(review_requests(event.text, speaker)).get(login, is_asked)
        is_asked &= speaker != login
    return is_asked and login != (pull.author or "").lower()
