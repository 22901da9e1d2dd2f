"""Invented records of every kind that each release stored, and where a reader finds each one."""

from typing import NamedTuple

from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from tests.feature import code_pull, kep_files, kep_pull, tracking_issue
from tests.invented import CODE, issue, repo_file
from tests.project import SIGS_YAML, Project

API, PAGES = "/api/v1/sigs/node", "/sig/node"
KEP, SIG = {"kep": 100, "release": "1.22"}, {"sig": "node", "release": "1.22"}
POOLS = '  - {description: Pools, day: Thursday, time: "9:00", tz: UTC, frequency: biweekly}\n'
THEN = "2021-06-01T00:00:00Z"


class Round(NamedTuple):
    """Every kind of entry is made twice. The first are retracted before the second are made."""

    word: str
    number: int  # tells the rounds apart where an entry has no text
    at: str
    read_at: str
    retracted_at: str | None


RETRACTED = Round(
    "Withdrawn", 1, "2021-06-08T17:10:00Z", "2021-06-09T08:00", "2021-06-09T09:00:00Z"
)
STANDING = Round("Standing", 2, "2021-06-15T17:10:00Z", "2021-06-16T08:00", None)


class Shown(NamedTuple):
    """The page or export at `address` matches the pattern only because of the entry."""

    name: str
    content: dict
    address: str
    pattern: str


def entries_of_0_1(made):
    word, n, login = made.word, made.number, f"{made.word.lower()}_login"
    kep, retro, row = "/keps/100/", f"{PAGES}/retro/", f"{API}/keps"
    status = {"status": "at_risk", "reason": f"{word} status"}
    exception = {"freeze": "code", "status": "approved", "until": f"2021-07-1{n}"}
    outcome = {"outcome": "missed", "reason": f"{word} outcome"}
    action = {"kind": "action", **SIG, "owner": login}
    return [
        Shown(
            "wrangler", {"kind": "wrangler", **KEP, "login": login}, row, f'"wrangler": "{login}"'
        ),
        Shown("note", {"kind": "note", **KEP, "text": f"{word} note"}, kep, f"{word} note"),
        Shown("status", {"kind": "status", **KEP, **status}, row, f"{word} status"),
        Shown(
            "link",
            {"kind": "link", **KEP, "repo": CODE, "number": 10 + n, "linked": True},
            row,
            f"Invented change 1{n}",
        ),
        Shown(
            "exception", {"kind": "exception", **KEP, **exception}, row, f'"until": "2021-07-1{n}"'
        ),
        Shown("outcome", {"kind": "outcome", **KEP, **outcome}, retro, f"{word} outcome"),
        Shown(
            "soft_freeze",
            {"kind": "soft_freeze", **SIG, "day": f"2021-07-0{n}"},
            f"{API}/schedule",
            f'"2021-07-0{n}"',
        ),
        Shown(
            "retro_note",
            {"kind": "retro_note", **SIG, "went_well": True, "text": f"{word} retro"},
            retro,
            f"{word} retro",
        ),
        Shown("action", action | {"text": f"{word} action"}, retro, f"{word} action"),
        Shown("finished", action | {"text": f"{word} chore"}, retro, f"{word} chore"),
        Shown(
            "action_done",
            {"kind": "action_done", "sig": "node", "action_id": f"{word}-finished"},
            f"{API}/retro",
            rf'"text": "{word} chore"[^{{}}]*"done_by": "cleo_chair"',
        ),
        Shown(
            "cancellation",
            {"kind": "cancellation", "sig": "node", "day": f"2021-06-{8 + 7 * n}"},
            f"{API}/meeting",
            f'"meeting_at": "2021-06-{15 + 7 * n}',
        ),
        Shown(
            "move",
            {"kind": "move", "repo": CODE, "number": 20 + n, "lane": "waiting_on_author"},
            f"{API}/triage?q=lane:waiting_on_author",
            f"Invented change 2{n}",
        ),
        Shown(
            "snooze",
            {"kind": "snooze", "repo": CODE, "number": 30 + n, "until": f"2021-06-2{n}"},
            f"{API}/triage",
            f'"snoozed_until": "2021-06-2{n}"',
        ),
    ]


def entries_of_0_2(made):
    word, n, day = made.word, made.number, made.at[:10]
    notes, meeting = f"{PAGES}/notes/", {"sig": "node", "day": day}
    plan = {"kind": "plan", **KEP, "decision": "declined", "reason": f"{word} plan"}
    job = {"sig": "node", "dashboard": "sig-node-all", "tab": "node-e2e", "linked": True}
    pools = {"sig": "node", "meeting": "pools", "day": f"2021-06-{3 + 7 * n}"}
    request = {"requested_on": day, "url": f"https://example.org/{word}"}
    on_topic = {**meeting, "topic_id": f"{word}-topic"}
    return [
        *entries_of_0_1(made),
        # The ids of a batch differ only after the mark.
        Shown("batch__0", plan, f"{PAGES}/plan/", f"{word} plan"),
        Shown(
            "batch__1",
            plan | {"kep": 101, "reason": f"{word} too"},
            f"{PAGES}/plan/",
            f"{word} too",
        ),
        Shown(
            "request",
            {"kind": "exception", **KEP, "freeze": "docs", "status": "pending", **request},
            "/keps/100/",
            request["url"],
        ),
        Shown(
            "job_issue",
            {"kind": "job_issue", **job, "repo": CODE, "number": 40 + n},
            f"{API}/ci",
            f"Invented change 4{n}",
        ),
        Shown(
            "meeting_weeks",
            {"kind": "meeting_weeks", **pools},
            f"{API}/meeting?meeting=pools",
            rf'\A(?=.*"weeks_known": true).*"meeting_at": "{pools["day"]}',
        ),
        Shown(
            "pools",
            {"kind": "topic", **pools, "text": f"{word} pools"},
            f"{PAGES}/?meeting=pools",
            f"{word} pools",
        ),
        Shown(
            "topic",
            {"kind": "topic", **meeting, "text": f"{word} topic", "link": "KEP-100"},
            notes,
            f"{word} topic",
        ),
        Shown(
            "first", {"kind": "topic", **meeting, "text": f"{word} first"}, notes, f"{word} first"
        ),
        Shown(
            "topic_order",
            {"kind": "topic_order", "sig": "node", "topic_ids": [f"{word}-first", f"{word}-topic"]},
            f"{API}/notes?format=md",
            f"{word} first.*{word} topic",
        ),
        Shown(
            "decision",
            {"kind": "decision", **on_topic, "text": f"{word} decision"},
            notes,
            f"{word} decision",
        ),
        Shown(
            "discussed",
            {"kind": "decision", **meeting, "topic_id": f"{word}-first"},
            f"{API}/notes?format=md",
            f"{word} first[^\n]*\n  - Discussed",
        ),
        Shown(
            "task",
            {"kind": "action", **on_topic, "text": f"{word} task", "owner": "cleo_chair"},
            notes,
            f"{word} task",
        ),
    ]


def as_record(shown, made):
    about = {"id": f"{made.word}-{shown.name}", "at": made.at, "author": "cleo_chair"}
    retraction = {"retracted_at": made.retracted_at, "retracted_by": "stef_storage"}
    record = {"record": "entry", **about, "content": shown.content}
    return record | retraction if made.retracted_at else record


ITEMS = [
    tracking_issue(),
    tracking_issue(number=101),
    kep_pull(7),
    *(code_pull(number) for number in (11, 12, 21, 22, 31, 32)),
    *(issue(number, "2021-06-01") for number in (41, 42)),
    repo_file("OWNERS_ALIASES", "aliases: {sig-node-reviewers: [olga_owner]}\n"),
]

GATES = "- name: WarmPools\n  versionedSpecs:\n  - {preRelease: Alpha, version: '1.22'}\n"
# Each with an address and a pattern, as for an entry.
OTHERS_OF_0_2 = [
    (
        {"record": "card", "board": "kubernetes/7", "id": "card", "seen_at": THEN, "issue": 100}
        | {"title": "An invented feature", "fields": {"Enhancement Contact": "@cy_contact"}},
        f"{API}/keps",
        "cy_contact",
    ),
    (
        {"record": "reading", "dashboard": "sig-node-all", "group": "sig-node", "since": THEN}
        | {"through": "2021-06-30T00:00:00Z"},
        f"{PAGES}/ci/",
        "sig-node-all",
    ),
    (
        {"record": "job", "dashboard": "sig-node-all", "tab": "node-e2e", "seen_at": THEN}
        | {"status": "failing", "failing": [{"name": "Pools stay warm", "since": THEN}]},
        f"{PAGES}/ci/",
        "Pools stay warm",
    ),
    (
        {"record": "message", "key": "digest:node:2021-06-01", "sig": "node", "kind": "digest"}
        | {"sent_at": THEN},
        "/api/v1/sigs/node/status",
        "digest:node:2021-06-01",
    ),
    (
        {"record": "repo", "repo": "example/vault", "private": True, "dropped_at": THEN},
        "/search/?q=pools",
        r"\A(?!.*Embargoed).*Add warm pools",
    ),
    (
        issue(8, "2021-06-01", repo="example/vault", title="Embargoed pools"),
        f"{API}/triage",
        r"\A(?!.*Embargoed)",
    ),
    (repo_file(GATE_LIST_PATH, GATES) | {"seen_at": THEN}, f"{API}/keps", "WarmPools is alpha"),
]


def git_sources(folder):
    """Return the project, and the variables that name its repositories."""
    variables = {}

    def configure(**values):
        variables.update({f"SIGTRACK_{name.upper()}": value for name, value in values.items()})

    project = Project(folder, configure)
    sigs = SIGS_YAML.replace("- dir: sig-storage", f"{POOLS}- dir: sig-storage")
    project.community.commit("2020-02-01", {"sigs.yaml": sigs})
    links = "## Release Tracking\n[Board](https://github.com/orgs/kubernetes/projects/7/views/1)\n"
    project.release.commit("2021-04-02", {"releases/release-1.22/links.md": links})
    gate = "feature-gates:\n- name: WarmPools\n  components: [kubelet]\n"
    project.enhancements.commit("2021-05-01", kep_files(extra=gate))
    project.enhancements.propose(7, "2021-05-03", kep_files(stage="beta", extra=gate))
    return project, variables
