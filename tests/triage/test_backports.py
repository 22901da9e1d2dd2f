"""The picks that are owed, what the live branches have not released, and the table of picks."""

from datetime import date

import pytest

from sigtrack.domain.backports.branches import last_patch
from sigtrack.domain.backports.picks import Lineage, picks_of
from sigtrack.domain.backports.requests import Failure, requests_of
from sigtrack.domain.history.replay import replay
from sigtrack.domain.prow import cut_comment
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.schedule import PatchRelease
from sigtrack.domain.times import FOREVER
from sigtrack.sync import archives
from tests.feature import code_pull
from tests.invented import CODE, as_item, at, comment, event, labeled, unlabeled
from tests.project import export, numbers, polled, sync_git
from tests.shared_data import DATA, needs_real_data
from tests.subprojects.driver import DRIVER, DriverGit, report, settings_of, their_pull

ROBOT = "k8s-infra-cherrypick-robot"
NEW, OLD = "release-1.21", "release-1.20"
TITLE = "Stop the kubelet from leaking its sockets"
MERGED = event("2021-06-10", "merged")


def ask(text, moment="2021-06-09"):
    return comment(moment, "lee_lead", text)


def reply(text, moment="2021-06-10T12:01"):
    return comment(moment, ROBOT, cut_comment(f"@lee_lead: {text}\n\n>/cherrypick quoted"))


def conflict(branch, moment="2021-06-10T12:01"):
    return reply(f'#1 failed to apply on top of branch "{branch}":\n```\nCONFLICT\n```', moment)


def fix(*events, number=1, **fields):
    timeline = sorted([*events, MERGED], key=lambda each: each["at"])
    return code_pull(number, *timeline, **{"title": TITLE} | fields)


def pick(number, *events, base=NEW, **fields):
    return code_pull(number, *events, created="2021-06-12", base=base, **fields)


def owed(as_of="2021-07-01", **options):
    rows = export("queues", as_of=as_of, **options)["backports_owed"]
    return {(row["number"], row["branch"]): row for row in rows}


BOTH = ask(f"/cherrypick {NEW}\n/cherry-pick {OLD}")


@pytest.mark.parametrize(
    ("events", "standing"),
    [
        ([ask(f"/cherrypick {NEW} {OLD}.")], {NEW: None, OLD: None}),
        ([ask("/cherrypick release 1.21")], {NEW: None}),
        ([ask("/cherrypick\n/lgtm"), ask("/cherrypick master $(reboot) --all")], {}),
        ([BOTH, ask("/cherrypick cancel")], {}),
        ([BOTH, ask(f"/cherrypick cancel {OLD}")], {NEW: None}),
        ([labeled("2021-06-09", f"cherrypick/{NEW}")], {NEW: None}),
        ([BOTH, unlabeled("2021-06-11", f"cherrypick/{NEW}")], {OLD: None}),
        ([BOTH, conflict(OLD)], {NEW: None, OLD: Failure.CONFLICT}),
        ([BOTH, reply(f"cannot checkout `{OLD}`: error")], {NEW: None, OLD: Failure.NO_BRANCH}),
        ([BOTH, reply("Failed to get PR patch from GitHub.")], dict.fromkeys([NEW, OLD], "error")),
        (
            [BOTH, conflict(OLD), reply("new pull request created: #2", "2021-06-10T12:02")],
            {NEW: None, OLD: Failure.CONFLICT},
        ),
    ],
)
def test_a_thread_says_which_picks_are_wanted(events, standing):
    states = requests_of(as_item(fix(*events)))
    assert {x.branch: x.failure for x, _, end in states if end == FOREVER} == standing


@pytest.mark.parametrize(
    ("fields", "is_its_pick"),
    [
        ({"head": f"cherry-pick-10-to-{NEW}"}, True),
        ({"head": "automated-cherry-pick-of-#9-#10-website-1712"}, True),
        ({"head": "10-manual-cherrypick"}, True),
        ({"head": "backport-10.2"}, False),
        ({"title": "Automated cherry pick of #9 #10"}, True),
        ({"title": "Automated cherry pick of #9: Revert #10"}, False),
        ({"title": "manually carry 10 to 1.21"}, True),
        ({"title": "Another wording (#10)"}, True),
        ({"title": f"[{NEW}] Cherry-pick: {TITLE}."}, True),
        ({"title": TITLE.replace("its ", "")}, True),
        ({"title": f'Revert "{TITLE}"'}, False),
        ({"title": TITLE, "head": f"cherry-pick-9-to-{NEW}"}, False),
        ({"body": f"A manual cherry-pick of https://github.com/{CODE}/pull/10"}, True),
        ({"body": "Backports these:\n\n- #9\n- #10"}, True),
        ({"body": "Makes it easier to cherry-pick after #10"}, False),
        ({"body": "A cherry-pick of other/repo#10\n\nUnlike #10"}, False),
    ],
)
def test_a_pick_is_matched_to_its_fix(fields, is_its_pick):
    item = as_item(pick(20, **fields))
    picks = (x for x, _, _ in picks_of(item, replay(item, Labels(), Activity()).spans))
    assert bool(Lineage(picks).repeats(10, TITLE)) is is_its_pick


def test_a_pick_is_owed_from_the_merge_while_none_is_open_or_merged(project, client):
    project.load(
        fix(BOTH, conflict(OLD)),
        pick(2, event("2021-06-14", "closed"), head=f"cherry-pick-1-to-{NEW}"),
        pick(3, event("2021-06-13", "merged"), base=OLD, head=f"cherry-pick-2-to-{OLD}"),
        fix(BOTH, number=4, title="Another SIG's") | {"labels": [], "events": [BOTH, MERGED]},
    )
    assert owed("2021-06-10T11:00") == owed("2021-06-13") == {}
    assert {
        branch: (row["asked_by"], row["robot_failed"], row["command"])
        for (_, branch), row in owed("2021-06-11").items()
    } == {
        NEW: ("lee_lead", False, f"/cherrypick {NEW}"),
        OLD: ("lee_lead", True, f"hack/cherry_pick_pull.sh upstream/{OLD} 1"),
    }
    assert {key: row["closed_pick"] for key, row in owed().items()} == {(1, NEW): 2}
    assert owed(q="author:someone_else") == {}
    for only in ("", "&list=backports-owed"):
        assert f"/cherrypick {NEW}" in client.get(f"/sig/node/queues/?as_of=2021-06-15{only}").text


def test_the_robots_answers_are_followed(project):
    relay = {"author": ROBOT, "body": f"/cherrypick {OLD}", "head": f"cherry-pick-1-to-{NEW}"}
    project.load(
        fix(ask(f"/cherrypick {NEW} {OLD}")),
        pick(2, event("2021-06-13", "merged"), conflict(OLD, "2021-06-13T12:01"), **relay),
        fix(BOTH, reply("new pull request created: #99"), conflict(OLD), number=3),
        fix(ask("/cherrypick relase-1.21"), number=4),
        fix(ask("/cherrypick relase-1.21"), ask(f"/cherrypick {NEW}", "2021-06-11"), number=5),
    )
    failed = {key: row["robot_failed"] for key, row in owed().items()}
    assert failed == {(1, OLD): True, (3, OLD): True, (5, NEW): False}
    assert numbers(export("queues", as_of="2021-07-01")["misdirected_backports"]) == [4]


def test_a_subprojects_git_gives_its_branches_and_their_picks(project, configure, read):
    git = DriverGit(project.folder / "driver.git")
    git.commit("2021-01-01", "Begin (#1)", tag="v0.1.0")
    git.commit("2021-01-02", "An old pick (#2)", "release-0.1")
    git.commit("2021-05-01", "In time for the branch (#3)", tag="v0.2.0")
    git.commit("2021-06-11", "A pick that only git has (#4) (#10)", "release/0.2.0")
    git.commit("2021-06-15", "Prepare a patch (#11)", "release/0.2.0", tag="v0.2.1")
    git.commit("2021-06-20", "Since the patch (#12)", "release/0.2.0")
    git.commit("2021-06-21", "A stray (#13)", "release-2.0")
    configure(file=settings_of(git))
    sync_git()

    def asking(number, *branches):
        events = (x for b in branches for x in (ask(f"/cherrypick {b}"), conflict(b)))
        return their_pull(number, "2021-04-01", *events, merged="2021-05-01", base="main")

    project.load(
        *(asking(number, "release/0.2.0") for number in (3, 4)),
        asking(5, "release/0.2.0", "release-0.1"),
        their_pull(14, "2021-06-22", base="release/0.2.0"),
    )
    now, then = (report("queues", as_of=day) for day in ("2021-07-01", "2021-06-12"))
    assert [(x["number"], x["branch"], x["is_current"]) for x in now["backports_owed"]] == [
        (5, "release/0.2.0", True),
        (5, "release-0.1", False),
    ]
    assert now["backports_owed"][0]["command"].endswith(f"5 -R {DRIVER} --patch | git am -3")
    assert [
        [(x["branch"], x["last_release"], numbers(x["merged"])) for x in each["live_branches"]]
        for each in (then, now)
    ] == [[("release/0.2.0", "v0.2.0", [10])], [("release/0.2.0", "v0.2.1", [12])]]
    for each in (then, now):
        assert each["cherry_picks"]["deadlines"] == {"release/0.2.0": None}
        assert each["cherry_picks"]["scheduled"] == []
    assert numbers(now["cherry_picks"]["fixes"][0]["picks"]) == [14]
    narrowed = read("/sig/node/queues/", repo=DRIVER, as_of="2021-07-01", q="author:nobody")
    assert "nothing that matches the filter" in narrowed


def test_kubernetes_branches_go_by_the_websites_schedule(project):
    schedule = """\
schedules:
- release: "1.22"
  next: {release: 1.22.2, cherryPickDeadline: "2021-09-10", targetDate: "2021-09-15"}
  previousPatches:
  - {release: 1.22.1, cherryPickDeadline: "2021-08-16", targetDate: "2021-08-19"}
"""
    project.website.commit("2021-08-20", {"data/releases/schedule.yaml": schedule})
    sync_git()
    polled("2021-01-01", "2021-12-01")
    days = {2: "2021-08-18", 3: "2021-08-25", 4: "2021-09-05"}
    project.load(*(pick(n, event(day, "merged"), base="release-1.22") for n, day in days.items()))
    [known], [stale] = (export("queues", as_of=x)["live_branches"] for x in (days[3], "2021-11-30"))
    assert (known["last_release"], numbers(known["merged"])) == ("v1.22.1", [3])
    assert (stale["last_release"], stale["merged"]) == (None, None)


def test_a_patch_that_the_schedule_skips_or_only_plans_is_unknown():
    release = Release(1, 22)
    names = {9: "1.22.1", 10: "1.22.3", 11: None, 12: None}
    days = {month: date(2021, month, 15) for month in names}
    patches = [PatchRelease(release, name, days[x], days[x]) for x, name in names.items()]
    found = (last_patch(release, date(2021, 8, 4), patches, date(2021, x, 1)) for x in names)
    assert [each and each[0] for each in found] == ["1.22.0", None, "1.22.3", None]


def test_the_table_shows_a_second_pick_to_one_branch(project, client):
    title = "Automated cherry pick of #1: Fix"
    project.load(fix(), pick(2, title=title), pick(3, event("2021-06-13", "merged"), title=title))
    [found] = export("queues", as_of="2021-07-01")["cherry_picks"]["fixes"]
    assert (numbers(found["picks"]), numbers(found["other_picks"])) == ([2], [3])
    for url in ("/sig/node/queues/?", "/api/v1/sigs/node/queues?format=md&"):
        assert f"{CODE}/issues/3" in client.get(f"{url}as_of=2021-07-01").text


@needs_real_data
@pytest.mark.slow
def test_kueues_backports(project):
    archives.load(DATA / "github" / "kueue.jsonl.gz", at("2026-05-01"))
    options = {"sig": "all", "repo": "kubernetes-sigs/kueue"}
    before, after = (owed(f"2025-12-24T0{hour}:30Z", **options) for hour in (2, 3))
    assert before.keys() - after.keys() == {(8394, "release-0.14"), (8394, "release-0.15")}
    assert before[8394, "release-0.14"]["robot_failed"]
    # Each of these was picked by hand, in another way.
    assert {805, 1197, 1716, 1758, 4070, 5451, 6164, 6973, 8082}.isdisjoint(x for x, _ in after)
