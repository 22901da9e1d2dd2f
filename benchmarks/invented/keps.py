"""KEPs, as files in git and as tracking issues."""

from dataclasses import dataclass
from random import Random

import yaml

from benchmarks.invented import world
from benchmarks.invented.timeline import Timeline
from sigtrack.demo.cycles import CODE_FREEZE, RELEASE_DAY, DemoRelease
from sigtrack.demo.git import CommitLog
from sigtrack.domain.items import EventType, Item, ItemType

KEP_COUNT = 500
_STAGES = ("alpha", "beta", "stable")


@dataclass(frozen=True)
class Kep:
    number: int
    title: str
    sig: str
    author: str
    stages: dict[str, DemoRelease]


def invent_keps(random: Random) -> list[Kep]:
    keps = []
    for number in range(1, KEP_COUNT + 1):
        first, gap = random.randrange(len(world.CYCLES)), random.randint(1, 3)
        stages = dict(zip(_STAGES, world.CYCLES[first::gap], strict=False))
        sig, author = world.some_sig(random), world.someone(random)
        keps.append(Kep(number, world.words(random, 5), sig, author, stages))
    return keps


def enhancements_history(random: Random, keps: list[Kep]) -> CommitLog:
    history = CommitLog()
    for kep in keps:
        milestones, approvals = {}, {}
        for stage, cycle in kep.stages.items():
            milestones[stage] = cycle.release.milestone
            approvals[stage] = {"approver": f"@{world.someone(random)}"}
            for day, status in ((5, "provisional"), (20, "implementable")):
                metadata = {
                    "title": kep.title,
                    "kep-number": kep.number,
                    "authors": [f"@{kep.author}"],
                    "owning-sig": f"sig-{kep.sig}",
                    "status": status,
                    "reviewers": [f"@{world.someone(random)}"],
                    "approvers": [f"@{world.someone(random)}"],
                    "stage": stage,
                    "latest-milestone": cycle.release.milestone,
                    "milestone": milestones,
                }
                files = {
                    f"keps/sig-{kep.sig}/{kep.number}-invented/kep.yaml": yaml.safe_dump(metadata),
                    f"keps/prod-readiness/sig-{kep.sig}/{kep.number}.yaml": yaml.safe_dump(
                        {"kep-number": kep.number, **approvals}
                    ),
                }
                at = cycle.day(day + random.uniform(0, 10))
                history.commit(at, kep.author, f"Take KEP {kep.number} to {stage}", files)
    return history


def tracking_issue(random: Random, kep: Kep) -> Item:
    opened = next(iter(kep.stages.values())).start
    timeline = Timeline(opened)
    timeline.add(opened, EventType.LABELED, f"sig/{kep.sig}")
    timeline.add(opened, EventType.ASSIGNED, kep.author)
    for stage, cycle in kep.stages.items():
        # Some are dropped at code freeze; the rest are cleared for the next cycle.
        left = cycle.day(CODE_FREEZE + 1 if random.random() < 0.3 else RELEASE_DAY + 10)
        timeline.add(cycle.day(3), EventType.MILESTONED, cycle.release.milestone)
        timeline.add(left, EventType.DEMILESTONED, cycle.release.milestone)
        for day, label in enumerate((f"stage/{stage}", "lead-opted-in", "tracked/yes"), 4):
            timeline.add(cycle.day(day), EventType.LABELED, label)
            timeline.add(left, EventType.UNLABELED, label)
        for _ in range(8):
            at, text = cycle.day(random.uniform(1, RELEASE_DAY)), world.words(random, 40)
            timeline.add(at, EventType.COMMENTED, actor=world.someone(random), text=text)
    if "stable" in kep.stages:
        timeline.add(kep.stages["stable"].day(RELEASE_DAY + 12), EventType.CLOSED)
    return timeline.item(
        world.ENHANCEMENTS_REPO, kep.number, ItemType.ISSUE, kep.title, kep.author, world.NOW
    )
