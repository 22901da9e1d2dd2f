"""Invent the website's gate pages, announcements and patch schedule, and the list of gates."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import yaml

from sigtrack.demo.cycles import DAY, RELEASE_DAY, SCHEDULED, DemoRelease
from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import CODE_REPO, ENHANCEMENTS_REPO
from sigtrack.demo.kep_player import Work
from sigtrack.demo.people import RELEASE_LEAD
from sigtrack.domain.items import RepoFile
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release

_GATES = "content/en/docs/reference/command-line-tools-reference/feature-gates"
_IN_CODE = {Stage.ALPHA: "Alpha", Stage.BETA: "Beta", Stage.STABLE: "GA"}


def website_history(current: DemoRelease, works: Sequence[Work], now: datetime) -> CommitLog:
    out = [x for x in works if _merged_at(x) and x.attempt.release < current.release]
    files = {"data/releases/schedule.yaml": _patch_schedule(current)}
    for gate, its in _by_gate(out).items():
        stages = [
            {"stage": str(stage), "defaultValue": stage is not Stage.ALPHA, "fromVersion": str(at)}
            for stage, at in map(_step, its)
        ]
        files[f"{_GATES}/{gate}.md"] = _page({"title": gate, "stages": stages}, "")
    for release in SCHEDULED[:-1]:
        name = f"{current.of(release).day(RELEASE_DAY):%Y-%m-%d}-orbit-{release}.md"
        shipped = [work for work in out if work.attempt.release == release]
        files[f"content/en/blog/_posts/{name}"] = _announcement(release, shipped)
    history = CommitLog()
    history.commit(now - DAY, RELEASE_LEAD, "Publish the site", files)
    return history


def gate_lists(works: Sequence[Work], now: datetime) -> Iterator[RepoFile]:
    """Yield a list of gates for each promotion that merged."""
    merged = [(at, x) for x in works if (at := _merged_at(x)) and at <= now and x.moves_its_gate]
    for seen_at in sorted({at for at, _ in merged}):
        gates = [
            {"name": gate, "versionedSpecs": [_spec(work) for work in its]}
            for gate, its in _by_gate([work for at, work in merged if at <= seen_at]).items()
        ]
        yield RepoFile(CODE_REPO, GATE_LIST_PATH, yaml.safe_dump(gates), seen_at)


def _merged_at(work: Work) -> datetime | None:
    if work.attempt.removal or work.unmerged_code:
        return None
    return max((pull.merged_at for pull in work.code if pull.merged_at), default=None)


def _by_gate(works: Sequence[Work]) -> dict[str, list[Work]]:
    gates = sorted({work.story.gate for work in works})
    return {gate: [work for work in works if work.story.gate == gate] for gate in gates}


def _step(work: Work) -> tuple[Stage, Release]:
    return work.attempt.stage, work.attempt.release


def _spec(work: Work) -> dict[str, object]:
    stage, release = _step(work)
    return {
        "default": stage is not Stage.ALPHA,
        "preRelease": _IN_CODE[stage],
        "version": str(release),
    }


def _announcement(release: Release, shipped: Sequence[Work]) -> str:
    stable = [work.story for work in shipped if work.attempt.stage is Stage.STABLE]
    links = (
        f"- [{x.title}](https://github.com/{ENHANCEMENTS_REPO}/issues/{x.number})" for x in stable
    )
    totals = (
        f"This release consists of {len(shipped)} enhancements. "
        f"Of those, {len(stable)} have graduated to Stable."
    )
    text = "\n".join([totals, "", "## Graduations to stable", "", *links])
    return _page({"title": f"Orbit {release.milestone}: An invented release"}, text)


def _patch_schedule(current: DemoRelease) -> str:
    ahead = [
        {
            "cherryPickDeadline": str(current.day(day).date()),
            "targetDate": str(current.day(day + 4).date()),
        }
        for day in (4, 32, 60, 88)
    ]
    branches = [
        {
            "release": str(release),
            "previousPatches": [
                {"release": f"{release}.{4 * age + n}", **ahead[n - 1]} for n in (1, 2)
            ],
        }
        for age, release in enumerate(reversed(SCHEDULED[:-1]))
    ]
    return yaml.safe_dump({"schedules": branches, "upcoming_releases": ahead})


def _page(about: dict[str, object], text: str) -> str:
    return f"---\n{yaml.safe_dump(about)}---\n{text}\n"
