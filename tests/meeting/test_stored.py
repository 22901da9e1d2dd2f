"""The reports that are stored before meetings, and the sources that they rest on."""

import json

import pytest

from sigtrack.catalog import REPORTS
from sigtrack.domain.entries import Decision, Topic
from sigtrack.domain.errors import InputError
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.jobs.schedule import run_job
from sigtrack.store import meeting_reports, models
from sigtrack.store.items.rebuild import ensure_derived
from sigtrack.store.models import Source
from sigtrack.sync import archives
from tests.feature import kep_files, tracking_issue
from tests.invented import CODE, ENHANCEMENTS, WEBSITE, at, pull
from tests.project import enter, export, sync_git

MEETING = "2021-06-29T17:00:00Z"
PAGE = f"/sig/node/reports/{MEETING}/"
BEFORE, AFTER = at("2021-06-29T16:30"), at("2021-06-30")

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _a_kep(module_project):
    module_project.enhancements.commit("2021-05-01", kep_files())
    sync_git()


def read_through(moment):
    """Act as if each repository were polled, and had been read up to that moment."""
    for repo in (CODE, ENHANCEMENTS, WEBSITE):
        source, _ = Source.objects.get_or_create(kind=Source.Kind.GITHUB, name=repo, due_at=BEFORE)
        times = {"since": at("2020-01-01"), "through": at(moment)}
        source.coverage.update_or_create(repo=repo, sig="all", defaults=times)


@pytest.fixture
def fetch(project):
    def put(*records, through):
        project.load(*records)
        Source.objects.filter(kind=Source.Kind.ARCHIVE).delete()
        read_through(through)

    return put


def stored():
    return {each.meeting_at: each for each in meeting_reports.summaries("node")}


def stored_file(extension):
    return meeting_reports.read(stored()[at(MEETING)], extension)


def stored_total():
    return len(json.loads(stored_file("json"))["week"]["open"])


def forget_the_keps():
    models.FileRevision.objects.filter(source__name="enhancements").delete()
    Source.objects.filter(name="enhancements").update(last_success_at=None)


def test_a_whole_report_never_changes_and_survives_a_dump(fetch, client, tmp_path):
    store_due_reports(BEFORE)
    assert not stored()  # nothing has been fetched

    hostile = pull(1, "2021-06-01", title="<script>x</script>", labels=["sig/node", "lgtm"])
    fetch(hostile, through=BEFORE)
    store_due_reports(at("2021-06-29T15:00"))
    assert at(MEETING) not in stored()
    store_due_reports(BEFORE)
    first = client.get(PAGE, {"format": "md"}).content
    assert b"Total active pull requests: 1" in first

    fetch(pull(2, "2021-06-01"), through=AFTER)
    for moment in (at("2021-06-29T16:45"), AFTER):
        store_due_reports(moment)
    archives.dump(tmp_path / "dump.jsonl", AFTER)
    models.StoredFile.objects.all().delete()
    archives.load(tmp_path / "dump.jsonl", AFTER)
    assert client.get(PAGE, {"format": "md"}).content == first
    assert "&lt;script&gt;" in client.get(PAGE, follow=True).text
    assert PAGE in client.get("/sig/node/reports/", follow=True).text


def test_one_from_old_data_says_so_and_gives_way(fetch, client):
    fetch(pull(1, "2021-06-01"), through="2021-06-08")
    store_due_reports(BEFORE)
    assert "Incomplete" in client.get(PAGE, follow=True).text
    assert "nothing is known after 8 Jun 2021" in client.get(PAGE, {"format": "md"}).text

    fetch(pull(2, "2021-06-20"), through=AFTER)
    store_due_reports(AFTER)
    page = client.get(PAGE, follow=True).text
    assert (stored_total(), "Incomplete" in page, "Rebuilt later" in page) == (2, False, True)


def test_an_incomplete_one_is_mended_weeks_later(fetch):
    fetch(pull(1, "2021-06-01"), through="2021-06-08")
    store_due_reports(BEFORE)
    fetch(pull(2, "2021-06-20"), through="2021-08-01")
    store_due_reports(at("2021-08-01"))
    assert stored_total() == 2


@pytest.mark.parametrize("through", ["2021-06-08", AFTER], ids=["incomplete", "made up"])
def test_the_real_one_comes_back_from_a_backup(fetch, tmp_path, through):
    fetch(pull(1, "2021-06-01"), through=BEFORE)
    store_due_reports(BEFORE)
    real = stored_file("md")
    archives.dump(backup := tmp_path / "real.jsonl", AFTER)

    models.StoredFile.objects.all().delete()
    fetch(pull(2, "2021-06-02"), through=through)
    store_due_reports(AFTER)
    assert stored_total() == 2
    archives.dump(worse := tmp_path / "worse.jsonl", AFTER)
    with pytest.raises(InputError, match="stored reports: 2"):
        archives.dump(backup, AFTER)
    for path in (backup, worse):
        archives.load(path, AFTER)
        assert stored_file("md") == real


def test_keps_that_were_not_read_are_unknown_and_a_gap(fetch, client):
    fetch(pull(1, "2021-06-01"), through=BEFORE)
    forget_the_keps()
    report = export("meeting", as_of=BEFORE.isoformat())
    assert (report["keps_at_risk"], report["keps"]) == (None, None)
    assert report["coverage"]["gaps"] == ["KEPs: not read from git yet."]
    store_due_reports(BEFORE)
    assert "## KEPs not ready\n\nUnknown" in client.get(PAGE, {"format": "md"}).text
    assert "KEPs at risk: unknown" in client.get("/sig/node/slack/", {"as_of": MEETING}).text
    assert stored()[at(MEETING)].shortcomings.is_provisional


def test_the_tracking_issues_are_one_of_the_meetings_sources(fetch):
    fetch(pull(1, "2021-06-01"), through=BEFORE)
    models.Coverage.objects.filter(repo=ENHANCEMENTS).delete()
    coverage = export("meeting", as_of=BEFORE.isoformat())["coverage"]
    assert (coverage["state"], coverage["is_settled"]) == ("partial", False)
    assert ENHANCEMENTS in coverage["gaps"][0]


@pytest.mark.parametrize("name", sorted({*REPORTS} - {"kep", "status", "search"}))
def test_a_report_that_changes_without_the_keps_names_that_gap(fetch, name):
    fetch(pull(1, "2021-06-01", title="KEP-100: Warm pools"), tracking_issue(), through=BEFORE)
    options = {"as_of": BEFORE.isoformat(), "person": "ana_author" if name == "person" else ""}
    options |= {"item": f"{CODE}#1"} if name == "item" else {}
    whole = export(name, **options)
    forget_the_keps()
    partial = export(name, **options)
    assert whole["git_gaps"] in ([], ["Feature gates and announcements: not read from git yet."])
    assert partial == whole or partial["git_gaps"][0].startswith("KEPs")


def test_none_is_stored_while_the_history_is_being_derived_again(fetch):
    fetch(pull(1, "2021-06-01"), through=BEFORE)
    models.Item.objects.update(derived_with="other rules")
    run_job("store-reports", BEFORE)
    assert not stored()
    ensure_derived()
    run_job("store-reports", BEFORE)
    assert stored_total() == 1


def test_what_is_written_after_a_report_was_stored_shows_as_its_notes(fetch, read):
    fetch(pull(1, "2021-06-01"), through="2021-06-29T16:30")
    topic = enter("2021-06-25", Topic(sig="node", day="2021-06-29", text="Warm pools"))
    store_due_reports(BEFORE)
    decision = Decision(sig="node", topic_id=topic.id, day="2021-06-29", text="They stay warm.")
    enter("2021-07-01", decision)
    text = stored_file("md").decode()
    assert ("Warm pools" in text, "They stay warm." in text) == (True, False)
    assert "Decided: They stay warm." in read(PAGE)
