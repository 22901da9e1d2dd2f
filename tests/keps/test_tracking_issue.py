"""What a tracking issue's description does to its KEP, now and at earlier dates."""

import pytest

from tests.feature import FOLDER, board_row, code_pull, kep_files, kep_pull, states, tracking_issue
from tests.gitrepo import kep_yaml
from tests.invented import event
from tests.project import export, numbers, sync_git

pytestmark = pytest.mark.usefixtures("_accepted")


@pytest.fixture
def _accepted(project):
    project.enhancements.commit("2021-05-01", kep_files())
    sync_git()


def edited_issue():
    """It listed #1 until 10 June, and #2 from then on."""
    earlier = {"text": tracking_issue(code=[1])["body"], "until": "2021-06-10T12:00:00Z"}
    return tracking_issue(code=[2]) | {"earlier_bodies": [earlier], "updated_at": earlier["until"]}


def test_a_past_date_sees_only_what_was_listed_by_then(project):
    project.load(edited_issue(), code_pull(1), code_pull(2))
    listed = [numbers(board_row(day)["pull_requests"]) for day in ("2021-06-09", "2021-06-11")]
    assert listed == [[1], [2]]


def test_each_day_of_the_kep_burndown_equals_its_own_list(project):
    project.load(edited_issue(), code_pull(1, event("2021-06-05", "merged")), code_pull(2))
    project.enhancements.commit("2021-06-20", kep_files(sig="storage"))
    project.load(
        code_pull(
            3, event("2021-06-02", "milestoned", milestone="v1.22"), event("2021-06-30", "closed")
        )
    )
    sync_git()
    days = export("burndown", as_of="2021-06-25")["series"]["keps"]
    points = {day["at"][:10]: day["remaining"] for day in days}
    asked = ("2021-06-03", "2021-06-07", "2021-06-15", "2021-06-22")
    lists = [len(export("burndown", as_of=day)["keps"]) for day in asked]
    assert [points[day] for day in asked] == lists == [1, 0, 1, 0]


def test_no_docs_are_asked_for_where_it_says_that_none_are_needed(project):
    issue = tracking_issue(code=[1])
    project.load(issue | {"body": issue["body"].rstrip() + " none"}, code_pull(1))
    row = board_row("2021-07-01", deadline="docs_freeze")
    assert states(row) == {"docs_ready": "not_applicable"}


def test_an_issue_and_the_folder_that_it_links_are_one_kep(project):
    issue = tracking_issue(code=[1], number=99)
    link = f"- KEP: https://github.com/kubernetes/enhancements/tree/master/{FOLDER}\n"
    project.load(issue | {"body": link + issue["body"]}, code_pull(1))
    [row] = export("keps", as_of="2021-07-01")["keps"]
    assert (row["number"], numbers(row["pull_requests"])) == (100, [1])
    assert export("kep", kep=99)["issue_url"].endswith("/99")
    assert export("triage", as_of="2021-07-01")["pull_requests"][0]["kep"] == 100


def test_two_folders_with_one_number_each_open_their_own(project, client):
    other = "keps/sig-node/100-second"
    project.enhancements.commit("2021-05-02", {f"{other}/kep.yaml": kep_yaml(title="The other")})
    sync_git()
    for path in ("/sig/node/keps/", "/sig/node/retro/"):
        page = client.get(path, {"release": "1.22"}).text
        assert all(f"/keps/100/?release=1.22&amp;folder={x}" in page for x in (FOLDER, other))
    assert export("kep", kep=100, folder=other)["title"] == "The other"


def test_a_change_to_the_tools_is_not_the_keps_proposal(project):
    tooling = kep_pull(8) | {"files": ["pkg/kepval/approval.go", f"{FOLDER}/kep.yaml"]}
    project.load(tracking_issue(), kep_pull(7), tooling)
    assert numbers(board_row("2021-05-10")["pull_requests"]) == [7]
