import re
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from sigtrack.demo.cycles import CODE_FREEZE, CURRENT, SCHEDULED, DemoRelease
from sigtrack.demo.hub import CODE_REPO
from sigtrack.demo.people import PICK_ROBOT, PROW, TRIAGE_ROBOT
from sigtrack.demo.project import write_project
from sigtrack.domain.history.replay import replay
from sigtrack.domain.items import EventType, Item, ItemType, State
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Phase
from sigtrack.domain.triage.lanes import LANES, lane_of
from sigtrack.sources.archive import open_archive
from sigtrack.sources.formats.exceptions_yaml import parse_exceptions
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.formats.prr_yaml import parse_prr
from sigtrack.sources.formats.release_notes_json import parse_release_notes
from sigtrack.sources.formats.schedule_md import parse_schedule
from sigtrack.sources.formats.sigs_yaml import parse_sigs

REPOSITORIES = ("enhancements.git", "sig-release.git", "community.git", "thermal-agent.git")
FURTHEST_FROM_FREEZE = datetime(2027, 12, 23, 0, 0, 0, tzinfo=UTC)
NEAREST_TO_FREEZE = datetime(2028, 3, 1, 23, 59, 59, tzinfo=UTC)
WEEK = timedelta(weeks=1)


@pytest.fixture(scope="module", params=[FURTHEST_FROM_FREEZE, NEAREST_TO_FREEZE], ids=str)
def now(request):
    return request.param


@pytest.fixture(scope="module")
def project(tmp_path_factory, now):
    folder = tmp_path_factory.mktemp("demo")
    write_project(folder, now)
    return folder


@pytest.fixture(scope="module")
def items(project):
    return read_items(project)


@pytest.fixture(scope="module")
def node_items(items):
    return [item for item in items if item.repo == CODE_REPO and "sig/node" in item.labels]


def read_items(project: Path) -> list[Item]:
    with open_archive(project / "items.jsonl.gz") as archive:
        return [entry for entry in archive.entries if isinstance(entry, Item)]


def git(repository: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", f"--git-dir={repository}", *arguments], text=True)


def every_version(repository: Path, pattern: str) -> list[str]:
    objects = git(repository, "rev-list", "--objects", "--all")
    blobs = re.findall(rf"^(\w+) {pattern}$", objects, re.MULTILINE)
    return [git(repository, "cat-file", "blob", blob) for blob in blobs]


def test_every_repository_is_read_up_to_the_moment_of_telling(project, items, now):
    with open_archive(project / "items.jsonl.gz") as archive:
        assert archive.read_through == {item.repo: now for item in items}


def test_code_freeze_is_a_friday_9_to_15_days_away_on_any_date():
    for days in range(400):
        now = FURTHEST_FROM_FREEZE + timedelta(days)
        freeze = DemoRelease.current(now).day(CODE_FREEZE)
        assert freeze.isoweekday() == 5
        assert 9 <= (freeze.date() - now.date()).days <= 15


@pytest.mark.parametrize(
    ("repository", "pattern", "parse"),
    [
        ("enhancements.git", r"keps/sig-.+/kep\.yaml", parse_kep),
        ("enhancements.git", r"keps/prod-readiness/.+\.yaml", parse_prr),
        ("sig-release.git", r".+/exceptions\.yaml", parse_exceptions),
        ("sig-release.git", r".+\.json", parse_release_notes),
        ("community.git", r"sigs\.yaml", parse_sigs),
    ],
)
def test_every_version_of_every_file_parses_with_no_findings(project, repository, pattern, parse):
    versions = every_version(project / repository, pattern)
    assert versions
    assert [finding for text in versions for finding in parse(text).findings] == []


@pytest.mark.parametrize("release", SCHEDULED, ids=str)
def test_schedules_state_every_deadline(project, now, release):
    cycle = DemoRelease.current(now).of(release)
    versions = every_version(project / "sig-release.git", rf".+-{release}/README\.md")
    schedules = [parse_schedule(text, release, cycle.start.date()) for text in versions]
    for parsed in schedules:
        assert parsed.findings == ()
        assert {deadline.name for deadline in parsed.value.deadlines} == set(Phase) - {
            Phase.SOFT_FREEZE
        }
    assert schedules[0].value.at(Phase.CODE_FREEZE) == cycle.day(CODE_FREEZE)


def test_nothing_is_dated_after_now(project, items, now):
    assert max(item.updated_at for item in items) <= now
    for name in REPOSITORIES:
        commit_times = git(project / name, "log", "--all", "--format=%ct").split()
        assert max(map(int, commit_times)) <= now.timestamp()


def test_timelines_are_in_order_and_explain_their_items(items):
    for item in items:
        times = [item.created_at, *(event.at for event in item.events)]
        assert times == sorted(times)
        assert times[-1] == item.updated_at
        assert not replay(item).estimated


def test_a_closed_item_is_at_most_mentioned(items):
    closed = [item for item in items if item.closed_at]
    later = (event for item in closed for event in item.events if event.at > item.closed_at)
    assert {x.type for x in later if x.actor != PICK_ROBOT} <= {EventType.CROSS_REFERENCED}


def test_nobody_could_be_a_real_person(items):
    actors = {event.actor for item in items for event in item.events}
    logins = actors | {item.author for item in items}
    assert {login for login in logins if "_" not in login} == {PICK_ROBOT, PROW, TRIAGE_ROBOT}


@pytest.mark.parametrize(("item_type", "about"), [(ItemType.PR, 70), (ItemType.ISSUE, 55)])
def test_sig_node_has_work_in_every_lane(node_items, item_type, about):
    def lane(item):
        return lane_of(item.type, replay(item).spans[-1].snapshot, Labels())

    lanes = Counter(
        lane(item) for item in node_items if item.type is item_type and item.state is State.OPEN
    )
    assert set(lanes) == set(LANES[item_type])
    assert lanes.total() == pytest.approx(about, rel=0.25)


def test_every_recent_week_has_pull_requests_ending_in_every_way(node_items, now):
    def ending(item):
        speaker = [event.actor for event in item.events if event.type is EventType.COMMENTED][-1]
        closers = {item.author: "withdrawn", TRIAGE_ROBOT: "rotted"}
        return "merged" if item.state is State.MERGED else closers.get(speaker, "declined")

    ended = [item for item in node_items if item.type is ItemType.PR and item.closed_at]
    for weeks_ago in range(8):
        endings = {ending(item) for item in ended if (now - item.closed_at) // WEEK == weeks_ago}
        assert endings == {"merged", "withdrawn", "declined", "rotted"}


def test_milestones_fill_up_before_code_freeze_and_are_empty_after_the_release(node_items, now):
    histories = [replay(item) for item in node_items]

    def open_in(cycle, day):
        return sum(
            span.start <= cycle.day(day) < span.end
            and span.snapshot.state is State.OPEN
            and span.snapshot.milestone == cycle.release.milestone
            for history in histories
            for span in history.spans
        )

    for cycle in map(DemoRelease.current(now).of, SCHEDULED):
        assert 25 <= open_in(cycle, 50) <= 45
        assert cycle.release == CURRENT or open_in(cycle, 101) == 0


def test_writing_again_gives_the_same_project_whatever_git_is_set_to(
    project, items, now, tmp_path, monkeypatch
):
    write_project(tmp_path, now + WEEK)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DEFAULT_HASH", "sha256")
        write_project(tmp_path, now)

    assert read_items(tmp_path) == items
    for name in REPOSITORIES:
        assert git(tmp_path / name, "show-ref", "--head") == git(
            project / name, "show-ref", "--head"
        )
