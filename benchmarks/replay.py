"""Time the baseline for pages, which replays every event for each answer."""

from datetime import datetime

from django.conf import settings

from benchmarks.measuring import timed
from sigtrack.domain.history.replay import replay, snapshot_at
from sigtrack.domain.items import Ref, State
from sigtrack.domain.sigs import has_label_of
from sigtrack.domain.triage.lanes import Lane, lane_of
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.store import models
from sigtrack.store.items.save import read_items


def seconds_to_replay(sig: str, as_of: datetime) -> float:
    """Time finding the SIG's open items and their lanes, which is less than any page needs."""
    config, repo = settings.SIGTRACK, settings.SIGTRACK.kubernetes.roles.code
    lanes: dict[Ref, Lane] = {}
    with timed() as timing:
        for item in read_items(models.Item.objects.filter(repo=repo)):
            then = snapshot_at(replay(item).spans, as_of)
            if then and then.state is State.OPEN and has_label_of(sig, then.labels):
                lanes[item.ref] = lane_of(item.type, then, config.labels)
    report = triage_report(resolve_scope(sig, {"repo": repo}, as_of))
    if lanes != {row.ref: row.lane for row in (*report.pull_requests, *report.issues)}:
        raise SystemExit("The replay and the triage report disagree.")
    return timing.wall
