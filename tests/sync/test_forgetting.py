"""A repository that is no longer polled can still turn private, and `forget` leaves none of it."""

import io
import json
import zipfile
from base64 import b64decode
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from sigtrack import clock
from sigtrack.domain.entries import Topic
from sigtrack.domain.keps.projects import Card
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.exports.formats import STORED_FORMATS
from sigtrack.jobs.forgetting import forget
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.store import meeting_reports, models, outbox
from sigtrack.store.keps import projects
from sigtrack.sync import archives
from tests.fakehub.archive import read_archive
from tests.invented import CODE, at, pull
from tests.project import enter
from tests.sync.polling import load, open_pulls, status
from tests.sync.test_private import FIX, INSIDER, SECRET, VAULT, _two_repositories  # noqa: F401

MEETING = at("2021-06-29T17:00")
REPORT = "/sig/node/reports/2021-06-29T17:00:00Z/"


@pytest.fixture(autouse=True)
def _dropped(_two_repositories, poller, configure, request):  # noqa: F811
    if getattr(request, "param", None) == "main":  # a report names its items by number alone
        configure(repos=f"{VAULT},{CODE}")
    poller.sync(is_server=True)
    links = f"{CODE}#1 {VAULT}#8"
    enter("2021-06-28", Topic(sig="node", day="2021-06-29", text="Triage it", link=links))
    store_due_reports(at("2021-06-29T16:30"))
    configure(repos=CODE)
    poller.sync(is_server=True)


def text_of(data):
    if not data.startswith(b"PK"):
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


def has_its_words(text):
    return SECRET.lower() in text.lower() or INSIDER in text


def leaks(client):
    """`test_private` tries every page of a hidden repository. These show whether it is hidden."""
    paths = (REPORT, f"/items/{VAULT}/7/", "/search/?q=fix")
    return [path for path in paths if has_its_words(client.get(path, follow=True).text)]


def dump(path):
    archives.dump(path, clock.now())
    return path


def restore_afresh(backup):
    for model in apps.get_app_config("store").get_models():
        if model.__name__ not in ("FileRevision", "Source"):
            model.objects.all().delete()
    models.Source.objects.exclude(kind="git").delete()
    archives.load(backup, clock.now())


class TestTurningPrivate:
    @pytest.mark.parametrize("how", [pytest.param("private", marks=pytest.mark.slow), "missing"])
    def test_it_is_hidden_until_it_is_public(self, hub, poller, client, how):
        getattr(hub, how).add(VAULT)
        poller.later(minutes=16)
        assert leaks(client) == []
        getattr(hub, how).clear()
        poller.later(minutes=16)
        assert SECRET in client.get(REPORT, follow=True).text

    @pytest.mark.slow
    def test_it_is_asked_about_while_only_a_report_lists_it(self, hub, poller, client):
        before = list(meeting_reports.every_report())
        assert forget(VAULT, clock.now()).is_public
        assert list(meeting_reports.every_report()) == before
        hub.missing.add(VAULT)
        poller.sync()
        assert client.get(REPORT).status_code == 404
        forget(VAULT, clock.now())
        assert not has_its_words(client.get(f"{REPORT}?format=md").text)

    @pytest.mark.slow
    def test_asking_costs_one_request_in_a_quarter_of_an_hour_and_ends(self, hub, poller):
        def requests(minutes):
            before = hub.requests
            poller.later(minutes=minutes)
            return hub.requests - before

        load([pull(3, "2021-06-01", repo="example/elsewhere")])
        usual = requests(2)
        assert (requests(16), requests(2)) == (usual + 1, usual)
        hub.missing.add(VAULT)
        for repo in (VAULT, "example/elsewhere"):
            forget(repo, clock.now())
        assert requests(16) == usual

    @pytest.mark.slow
    def test_a_failure_hides_nothing_and_is_shown(self, hub, poller):
        hub.fail("bad_gateway")
        poller.later(minutes=16)
        assert open_pulls("2021-06-30") == [1, 7]
        errors = models.Source.objects.values_list("last_error", flat=True)
        assert any("no longer polled" in error for error in errors)
        assert status()["state"] == "current"

    @pytest.mark.slow
    def test_one_from_an_archive_is_hidden_if_github_says_that_it_is_private(self, hub, poller):
        load([loaded := pull(3, "2021-06-01", repo="example/elsewhere")])
        hub.put(loaded)
        hub.private.add("example/elsewhere")
        poller.sync()
        assert open_pulls() == [1]

    @pytest.mark.slow
    def test_a_backup_made_while_it_was_polled(self, hub, poller, configure, client, tmp_path):
        models.RepoStatus.objects.all().delete()
        configure(repos=f"{CODE},{VAULT}")
        poller.sync(is_server=True)
        configure(repos=CODE)
        hub.missing.add(VAULT)
        restore_afresh(dump(tmp_path / "backup.jsonl"))
        poller.sync(is_server=True)
        assert (open_pulls(), client.get(REPORT).status_code) == ([1], 404)

    @pytest.mark.slow
    def test_a_backup_that_has_it_only_in_a_report(self, hub, poller, client, tmp_path):
        forget(VAULT, clock.now())
        models.RepoStatus.objects.all().delete()  # an earlier release did not dump these
        restore_afresh(dump(tmp_path / "backup.jsonl"))
        hub.missing.add(VAULT)
        poller.sync(is_server=True)
        assert client.get(REPORT).status_code == 404


class TestForgetting:
    @pytest.mark.parametrize(
        "_dropped", ["main", pytest.param("other", marks=pytest.mark.slow)], indirect=True
    )
    def test_stored_reports_lose_its_rows_and_keep_the_rest(self, hub, client):
        hub.private.add(VAULT)
        forget(VAULT, clock.now())
        for name in STORED_FORMATS:
            text = text_of(client.get(REPORT, {"format": name}).content)
            assert not has_its_words(text), name
            assert "An invented feature" in text, name
            assert "were taken out" in text, name
        assert "Triage it" in client.get(REPORT, {"format": "html"}).text

    @pytest.mark.slow
    def test_without_an_answer_it_may_be_private(self, configure, client):
        configure(github_token=None)
        assert not forget(VAULT, clock.now()).is_public
        assert leaks(client) == []

    @pytest.mark.slow
    def test_a_later_backup_has_none_of_it_and_an_earlier_one_shows_none(
        self, hub, client, tmp_path
    ):
        earlier, nightly = dump(tmp_path / "earlier.jsonl"), dump(tmp_path / "nightly.jsonl")
        hub.missing.add(VAULT)
        forget(VAULT, clock.now())
        for record in read_archive(dump(nightly)):
            files = record["files"].values() if record.get("record") == "report" else ()
            assert not has_its_words(json.dumps(record))
            assert not any(has_its_words(text_of(b64decode(data))) for data in files)
        archives.load(earlier, clock.now())
        assert (leaks(client), client.get(REPORT, follow=True).status_code) == ([], 200)

    @pytest.mark.django_db(transaction=True)
    @pytest.mark.slow
    def test_its_words_leave_the_databases_files(self, hub, capsys):
        text = f"<https://github.com/{VAULT}/pull/7|#7> {SECRET}"
        outbox.enqueue("sent", "node", MessageKind.ALERTS, {"text": text}, MEETING)
        models.OutboxMessage.objects.update(state="sent", sent_at=MEETING)
        projects.save_card(Card("kubernetes/7", "card", MEETING, 7, FIX["title"], {}))
        assert has_its_words(files_of_the_database())
        hub.missing.add(VAULT)
        call_command("forget", VAULT)
        assert "taken out of 2 stored reports" in capsys.readouterr().out
        assert not has_its_words(files_of_the_database())
        assert [message.key for message in outbox.every_sent()] == ["sent"]


def files_of_the_database():
    if connection.vendor == "sqlite":
        path = Path(connection.settings_dict["NAME"])
        return b"".join(x.read_bytes() for x in path.parent.glob(f"{path.name}*")).decode("latin-1")
    with connection.cursor() as cursor:
        cursor.execute("CHECKPOINT")
        cursor.execute(
            "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class WHERE relkind "
            "IN ('r', 'i', 't') AND relnamespace::regnamespace::text IN ('public', 'pg_toast')"
        )
        return b"".join(data for (data,) in cursor.fetchall()).decode("latin-1")
