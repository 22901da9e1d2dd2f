"""While the database cannot be used, pages say why, and nothing that was typed is lost."""

import re
from contextlib import contextmanager
from html import unescape

import pytest
from django.db import OperationalError, connection
from django.test import Client

from sigtrack.store.items.rebuild import DERIVING
from tests.project import all_entries, sync_git
from tests.web.people import sign_in

ADD = "/entries/add/retro_note/"
TEXT = "Start </textarea> & early. " * 70 + "Really."
NOTE = {"sig": "node", "release": "1.22", "went_well": "True", "text": TEXT, "fixed": ["sig"]}


@pytest.fixture
def chair(project, client):
    sync_git()
    sign_in(client, "cleo_chair")
    return client


@contextmanager
def no_room_in(table):
    """Have the database itself refuse each write to the table, as it does on a full disk."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("CREATE TABLE ballast (data)")
            action = "BEGIN INSERT INTO ballast VALUES (zeroblob(50000000)); END"
            cursor.execute("PRAGMA max_page_count = 5000")
            undo = ["DROP TRIGGER on_insert", "DROP TRIGGER on_update", "DROP TABLE ballast"]
            undo.append("PRAGMA max_page_count = 1000000000")
        else:
            cursor.execute(
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql "
                "AS 'BEGIN RAISE disk_full; END'"
            )
            action, undo = "EXECUTE FUNCTION refuse()", ["DROP FUNCTION refuse CASCADE"]
        for write in ("insert", "update"):
            cursor.execute(f"CREATE TRIGGER on_{write} BEFORE {write} ON {table} {action}")
        try:
            yield
        finally:
            for statement in undo:
                cursor.execute(statement)


@contextmanager
def deriving():
    DERIVING.set()
    try:
        yield
    finally:
        DERIVING.clear()


def form_in(response):
    boxes = re.findall(r'<textarea\s+name="(\w+)"[^>]*>(.*?)</textarea>', response.text, re.DOTALL)
    hidden = re.findall(r'type="hidden"\s+name="(\w+)"\s+value="([^"]*)"', response.text)
    return {name: unescape(value) for name, value in boxes + hidden}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("table", ["store_entry", "django_session"])
def test_a_save_on_a_full_disk_says_so_and_can_be_sent_again(chair, table):
    with no_room_in(table):
        response = chair.post(ADD, NOTE)
    assert (response.status_code, "The disk is full" in response.text) == (503, True)
    assert "Content-Security-Policy" in response
    assert "Undo" not in chair.get("/help/").text
    assert chair.post(ADD, form_in(response)).status_code == 302
    assert "Undo" in chair.get("/help/").text
    assert [entry.content.text for entry in all_entries()] == [TEXT]


@pytest.mark.django_db(transaction=True)
def test_a_page_with_a_message_still_shows_on_a_full_disk(chair):
    chair.post(ADD, NOTE)
    with no_room_in("django_session"):
        assert chair.get("/help/").status_code == 200


def test_a_save_while_the_database_is_down_shows_what_was_typed(chair):
    def down(*_):
        raise OperationalError("the server closed the connection")

    chair.raise_request_exception = False
    with connection.execute_wrapper(down):
        response = chair.post(ADD, NOTE)
    assert (response.status_code, form_in(response)["text"]) == (500, TEXT)


def test_while_history_is_derived_only_what_needs_none_answers(chair):
    with deriving():
        for path in ("/sig/node/triage/", "/search/", "/api/v1/sigs/node/triage"):
            response = chair.get(path)
            assert (response.status_code, "stored history" in response.text) == (503, True)
        for path in ("/healthz", "/metrics", "/sign-in/", "/static/css/base.css"):
            assert Client().get(path).status_code == 200
        assert form_in(chair.post(ADD, NOTE))["text"] == TEXT
    assert not all_entries()
