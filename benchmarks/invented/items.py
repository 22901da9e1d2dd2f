"""The code repository's pull requests and issues."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise
from random import Random

from benchmarks.invented import world
from benchmarks.invented.timeline import Timeline
from sigtrack.demo.cycles import DAY, MINUTE, RELEASE_DAY
from sigtrack.domain.items import CheckState, EventType, Item, ItemType

Life = tuple[datetime, datetime | None]  # opened, and closed unless it is still open

_OPEN = {ItemType.PR: 900, ItemType.ISSUE: 1_800}
_SHARE = {ItemType.PR: 0.65, ItemType.ISSUE: 0.35}
_KINDS = ("kind/bug", "kind/feature", "kind/cleanup", "kind/flake", "kind/api-change")
_PRIORITIES = ("important-soon", "important-longterm", "backlog", "critical-urgent")
_DETOURS = {
    ItemType.PR: ("needs-rebase", "do-not-merge/hold", "do-not-merge/work-in-progress"),
    ItemType.ISSUE: ("lifecycle/stale", "triage/needs-information"),
}


def recent_items(random: Random, count: int, first_number: int) -> Iterator[Item]:
    """From START to NOW, with the same number open at every moment after the first year."""
    pulls = round(count * _SHARE[ItemType.PR])
    counts = {ItemType.PR: pulls, ItemType.ISSUE: count - pulls}
    lives = [(life, kind) for kind in ItemType for life in _lives(random, kind, counts[kind])]
    lives.sort(key=lambda entry: entry[0][0])
    for number, (life, kind) in enumerate(lives, first_number):
        yield _item(random, number, kind, life)


def old_items(random: Random, count: int, first_number: int) -> Iterator[Item]:
    """All closed before START, so that they change no answer about a later date."""
    for index in range(count):
        opened = world.LONG_AGO + (world.START - DAY - world.LONG_AGO) * index / count
        closed = min(opened + (random.lognormvariate(2.5, 1.6) + 0.1) * DAY, world.START)
        kind = random.choices(list(_SHARE), list(_SHARE.values()))[0]
        yield _item(random, first_number + index, kind, (opened, closed))


def _lives(random: Random, kind: ItemType, count: int) -> Iterator[Life]:
    """Chains in which an item opens as another closes: one for each item that is open."""
    chains = min(_OPEN[kind], max(1, count // 2))
    for chain in range(chains):
        lengths = [random.lognormvariate(0, 1.8) for _ in range(chain, count, chains)]
        # A moment tends to fall in a long life, and NOW is no different.
        [current] = random.choices(range(len(lengths)), lengths)
        lengths.append(lengths.pop(current) * random.random())
        start = world.START + random.uniform(0, 365) * DAY
        span = (world.NOW - 10 * MINUTE - start) / sum(lengths)
        cuts = [start + span * passed for passed in accumulate(lengths[:-1], initial=0.0)]
        yield from pairwise([*cuts, None])  # type: ignore[misc]


def _item(random: Random, number: int, kind: ItemType, life: Life) -> Item:
    opened, closed = life
    author, end = world.someone(random), closed or world.NOW
    timeline = Timeline(opened)
    # An open item is somewhere along the way that a closed one has gone to the end of.
    horizon = closed or opened + (end - opened) / random.uniform(0.3, 1)
    _triage(random, timeline, kind, horizon)
    _discuss(random, timeline, kind, author, horizon)
    if closed and kind is ItemType.PR and random.random() < 0.75:
        timeline.add(closed, EventType.MERGED)
    if closed:
        timeline.add(closed, EventType.CLOSED)
    item = timeline.item(world.CODE_REPO, number, kind, world.words(random, 8), author, end)
    item = replace(item, body=world.words(random, 200))
    if kind is ItemType.ISSUE:
        return item
    files = tuple(f"pkg/{world.words(random, 1)}/file{n}.go" for n in range(random.randint(1, 12)))
    if "kind/api-change" in item.labels:
        files += (f"pkg/{world.API_FOLDER}/types.go",)
    checks = random.choice(list(CheckState))
    return replace(item, base="master", files=files, changed_files=len(files), checks=checks)


def _triage(random: Random, timeline: Timeline, kind: ItemType, horizon: datetime) -> None:  # noqa: C901
    opened = timeline.created_at

    def between(low: float, high: float) -> datetime:
        return opened + (horizon - opened) * random.uniform(low, high)

    sigs = sorted({world.some_sig(random) for _ in range(random.choice((1, 1, 1, 2)))})
    labels = [*(f"sig/{sig}" for sig in sigs), random.choice(_KINDS)]
    labels += ("needs-triage", "needs-priority")
    if kind is ItemType.PR:
        labels += ("cncf-cla: yes", "release-note", f"size/{random.choice('SML')}")
    for second, label in enumerate(labels, 1):  # as Prow does, each a moment apart
        timeline.add(min(opened + second * MINUTE / 60, horizon), EventType.LABELED, label)
    if random.random() < 0.75:
        at = between(0.02, 0.4)
        [priority] = random.choices(_PRIORITIES, (30, 35, 32, 3))
        for old, new in (("triage", "triage/accepted"), ("priority", f"priority/{priority}")):
            timeline.add(at, EventType.UNLABELED, f"needs-{old}")
            timeline.add(at, EventType.LABELED, new)
        timeline.add(between(0.1, 0.6), EventType.ASSIGNED, world.someone(random))
    if random.random() < 0.5:
        detour = random.choice(_DETOURS[kind])
        timeline.add(between(0.1, 0.4), EventType.LABELED, detour)
        timeline.add(between(0.5, 0.9), EventType.UNLABELED, detour)
    if random.random() < 0.5:
        at = between(0.1, 0.95)
        cycle = world.CYCLE.around(at + 19 * DAY)  # after release day, the next one
        timeline.add(at, EventType.MILESTONED, cycle.release.milestone)
        if cycle.day(RELEASE_DAY) < horizon:
            timeline.add(cycle.day(RELEASE_DAY), EventType.DEMILESTONED, cycle.release.milestone)
    if kind is ItemType.PR:
        for label in ("lgtm", "approved"):
            timeline.add(between(0.8, 1), EventType.LABELED, label)


def _discuss(
    random: Random, timeline: Timeline, kind: ItemType, author: str, horizon: datetime
) -> None:
    opened, reviewer = timeline.created_at, world.someone(random)
    turns = [(EventType.COMMENTED, "", who) for who in (author, reviewer, world.someone(random))]
    if kind is ItemType.PR:
        timeline.add(opened, EventType.REVIEW_REQUESTED, reviewer)
        turns += [(EventType.REVIEWED, "commented", reviewer), (EventType.FORCE_PUSHED, "", author)]
    for _ in range(int(random.expovariate(1 / 12))):
        event, subject, actor = random.choice(turns)
        text = world.words(random, 25) if event is EventType.COMMENTED else ""
        timeline.add(opened + (horizon - opened) * random.random(), event, subject, actor, text)
