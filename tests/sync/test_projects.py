"""The Projects boards, read from the stand-in."""

import pytest

from sigtrack import clock
from sigtrack.doctor.github import check_github
from sigtrack.reports.status.health import sync_health
from sigtrack.store import models
from sigtrack.store.items import visibility
from sigtrack.store.items.rebuild import set_private
from sigtrack.sync import archives
from sigtrack.sync.runner import run_step
from sigtrack.sync.sources import register
from tests.feature import board_row, code_pull, kep_files, states, tracking_issue
from tests.invented import at
from tests.project import export, sync_git
from tests.sampling import cases
from tests.sync.polling import problems, status

BOARD, SOURCE, NOW = "kubernetes/7", "project boards", "2021-07-01"
LINKS = """\
## <a id="bugtriage"></a> Bug Triage
[Bugs](https://github.com/orgs/kubernetes/projects/80/views/29)
## <a id="releasetracking"></a> Release Tracking
[Board](https://github.com/orgs/kubernetes/projects/7/views/1)
"""


def card(issue=100, board=BOARD, title="An invented feature", **fields):
    named = {name.replace("_", " "): value for name, value in fields.items()}
    about = {"board": board, "id": f"{issue}-{title}", "issue": issue, "title": title}
    return {"record": "card", "seen_at": "2021-01-01T00:00:00Z", **about, "fields": named}


@pytest.fixture
def poll(project, hub):
    project.release.commit("2021-04-02", {"releases/release-1.22/links.md": LINKS})
    project.enhancements.commit("2021-05-01", kep_files())
    sync_git()
    project.load(tracking_issue(code=[7]), code_pull(7))

    def run(*cards, moment="2021-06-30"):
        hub.replace(cards)
        register("projects", at(moment))
        while run_step("projects", at(moment)):
            pass

    return run


def differences(as_of=NOW):
    found = export("keps", release="1.22", as_of=as_of)["board_disagreements"]
    return found and [(x["number"], x["board_says"], x["we_find"]) for x in found]


def test_a_card_shows_from_when_it_was_seen_however_its_fields_are_spelt(poll):
    fields = {"Enhancement_contact": "@Cy_Contact", "Doc_Status": "No docs needed"}
    poll(
        card(Status="🔴 At Risk For Code Freeze", **fields),
        *(card(None, title=f"x{n}") for n in range(150)),
    )
    assert board_row(NOW)["card"]["contact"] == "Cy_Contact"
    assert board_row(NOW, person="cy_contact")
    assert states(board_row(NOW, deadline="docs_freeze")) == {"docs_ready": "not_applicable"}
    assert (differences(), differences("2021-06-29")) == ([], None)


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"Status": "Tracked for code freeze"}, "#7 lacks lgtm"),
        (
            {"Status": "At risk for enhancement freeze"},
            "Every check for enhancements freeze is met",
        ),
        ({"Status": "Removed From Milestone"}, "Its tracking issue is still opted in to 1.22"),
        (
            {"Status": "Exception Pending", "Stage": "Beta"},
            "It aims at alpha, and the board has beta",
        ),
    ],
)
def test_where_the_board_and_the_checklist_differ(poll, fields, found):
    poll(card(**fields))
    assert differences() == [(100, fields["Status"], found)]


def test_what_only_one_side_has(poll):
    foreign = card(100, title="Docs") | {"repo": "kubernetes/website"}
    poll(
        card(5, SIG="sig-node"),
        card(6, SIG="sig-node", Status="Deferred"),
        foreign,
        card(9) | {"redacted": True},
    )
    assert [(x[0], x[1]) for x in differences()] == [(100, "Not on the board"), (5, "No status")]


def test_exceptions_count_from_their_own_dates_and_a_second_is_a_draft(poll):
    first = card(
        Exception_Request_Type="KEP Readiness Deadline",
        Exception_Status="Approved",
        Exception_Request_Date="2021-05-06",
        Exception_Decision_Date="2021-05-08",
        Exception_Request_Link="javascript://alert(1)",
    )
    second = card(
        None,
        title="An invented feature (second request)",
        Exception_Request_Type="Code and Test Freeze",
        Exception_Status="Approved",
        Additional_Time="3",
    )
    poll(first, second)
    assert [(x["freeze"], x["status"], x["until"]) for x in board_row(NOW)["exceptions"]] == [
        ("prr", "approved", None),
        ("code", "approved", "2021-07-12"),
    ]
    [then] = board_row("2021-05-07")["exceptions"]
    assert (then["status"], then["thread"]) == (
        "pending",
        "https://github.com/orgs/kubernetes/projects/7",
    )


def test_a_sigs_own_board_gives_the_wrangler(poll, configure):
    configure(
        file={"sigs": {"node": {"board": "https://github.com/orgs/Kubernetes/projects/8/views/2"}}}
    )
    poll(card(board="kubernetes/8", Wranglers="@wren_wrangler, @other_one"))
    assert board_row(NOW)["wrangler"] == "wren_wrangler"


def test_only_changes_take_a_row_and_a_backup_keeps_them(poll, tmp_path):
    other = card(5, Status="Deferred")
    for day, cards in enumerate(
        [[card(Status="A"), other]] * 2 + [[card(Status="B"), other], [other]]
    ):
        poll(*cards, moment=f"2021-06-2{day}")
    assert models.Card.objects.count() == 4
    archives.dump(tmp_path / "backup.jsonl", clock.now())
    models.Card.objects.all().delete()
    archives.load(tmp_path / "backup.jsonl", clock.now())
    seen = [board_row(f"2021-06-2{day}")["card"] for day in range(4)]
    assert [each and each["status"] for each in seen] == ["A", "A", "B", None]


def test_a_token_without_the_scope_costs_nothing_else(poll, hub):
    hub.has_project_scope = False
    poll(card())
    assert (status(SOURCE)["state"], hub.requests) == ("no_scope", 1)
    assert "read:project would add" in status(SOURCE)["progress"]
    health = sync_health(clock.now()).overall
    assert (health.error, health.is_complete, differences()) == (None, True, None)
    [said] = [x for x in check_github(hub.now, has_database=True) if BOARD in x.subject]
    assert said.level == "warning"


@pytest.mark.parametrize(
    "level",
    cases(["organization", "projectV2", "items", "content", "fieldValues"], everyday=["items"]),
)
def test_nulls_without_an_error_mean_no_scope_and_remove_nothing(poll, hub, level):
    poll(card(Status="Kept"))
    hub.withheld, before = level, hub.requests
    poll(card(Status="Kept"), moment="2021-07-02T02:00")
    assert (status(SOURCE)["state"], hub.requests - before) == ("no_scope", 1)
    assert board_row("2021-07-03")["card"]["status"] == "Kept"
    [said] = [x for x in check_github(hub.now, has_database=True) if BOARD in x.subject]
    assert said.level == "warning"


@pytest.mark.parametrize("where", ["private", "missing"])
def test_a_board_that_turns_private_is_hidden(poll, hub, where):
    poll(card(Status="Secret"))
    getattr(hub, where).add(BOARD)
    poll(card(Status="Secret"))
    assert board_row(NOW)["card"] is None
    assert any("projects/7" in message for _, message in problems())


def test_a_board_that_is_no_longer_in_use_is_still_asked_about(poll, hub, configure):
    poll(card(Status="Secret"))
    configure(file={"boards": {"1.22": "kubernetes/8"}})
    poll(card(Status="Not read"), moment="2021-07-02T02:00")
    assert (models.Card.objects.count(), visibility.hidden()) == (1, set())
    hub.missing.add(BOARD)
    poll(card(), moment="2021-07-02T04:00")
    assert visibility.hidden() == {BOARD}


def test_a_card_does_not_show_the_title_of_a_private_issue(poll):
    poll(card(5, title="Embargoed", SIG="sig-node"))
    assert "Embargoed" in str(export("keps", release="1.22", as_of=NOW))
    set_private("kubernetes/enhancements", is_private=True)
    assert "Embargoed" not in str(export("keps", release="1.22", as_of=NOW))


def test_a_failure_halfway_removes_no_card(poll, hub):
    cards = [*(card(None, title=f"x{n}") for n in range(150)), card(Status="A")]
    poll(*cards)
    hub.fail("bad_gateway", after=1)
    poll(*cards)
    assert (status(SOURCE)["state"], board_row(NOW)["card"]["status"]) == ("retrying", "A")
