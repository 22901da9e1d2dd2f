import socket
from contextlib import ExitStack
from copy import deepcopy
from unittest.mock import patch

import pytest
from django.conf import settings as django_settings
from django.db import transaction
from django.db.backends.signals import connection_created
from django.test import override_settings
from django.utils.html import strip_tags
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from sigtrack import clock
from sigtrack.config import Config
from sigtrack.sync.git import step
from tests import sql_watcher
from tests.chair import Chair
from tests.gitobjects import BorrowingMirror
from tests.project import Project
from tests.shared_data import DATA

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")
connection_created.connect(sql_watcher.install)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)
    if {"db", "transactional_db"} & {*item.fixturenames} or item.get_closest_marker("django_db"):
        item.add_marker(pytest.mark.database)


@pytest.fixture(autouse=True, scope="session")
def _only_loopback():
    """PyGithub's default host is the real one, so a slip must fail before it leaves the machine."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host not in (None, "localhost", "127.0.0.1", "::1"):
            pytest.fail(f"A test tried to reach {host}.")
        return resolve(host, *args, **kwargs)

    with patch.object(socket, "getaddrinfo", guarded):
        yield


@pytest.fixture(autouse=True, scope="session")
def _each_bundle_read_once():
    """Parsing a real history takes many seconds, so later imports store what the first one read."""
    read, updates = step._read, {}

    def remembered(mirror, repository, head, cursor):
        if cursor.commit or not mirror.url.startswith(str(DATA)):
            return read(mirror, repository, head, cursor)
        if mirror.url not in updates:
            updates[mirror.url] = read(mirror, repository, head, cursor)
        return deepcopy(updates[mirror.url])

    with patch.object(step, "_read", remembered):
        yield


@pytest.fixture
def configure(settings, tmp_path):
    """Change sigtrack's configuration for one test, which also gets a data folder of its own."""

    def change(**values):
        settings.SIGTRACK = Config.model_validate(dict(settings.SIGTRACK) | values)

    change(data_dir=tmp_path)
    return change


@pytest.fixture
def project(db, configure, tmp_path, request, monkeypatch):
    if not request.node.get_closest_marker("real_sync"):
        monkeypatch.setattr(step, "Mirror", BorrowingMirror)
    if "module_project" in request.fixturenames:
        with request.getfixturevalue("module_project").lent(tmp_path, configure) as lent:
            yield lent
    else:
        yield Project(tmp_path / "project", configure)


@pytest.fixture(scope="class")
def shared_project(django_db_setup, django_db_blocker, tmp_path_factory):
    """Give one project to a class of tests that only read it. It is rolled back after the last."""
    yield from _lasting_project(django_db_blocker, tmp_path_factory)


@pytest.fixture(scope="module")
def module_project(django_db_setup, django_db_blocker, tmp_path_factory):
    """Give a project to fill once. It is each test's `project`, whose changes are undone."""
    yield from _lasting_project(django_db_blocker, tmp_path_factory)


def _lasting_project(django_db_blocker, tmp_path_factory):
    def configure(**values):
        config = Config.model_validate(dict(django_settings.SIGTRACK) | values)
        stack.enter_context(override_settings(SIGTRACK=config))

    with django_db_blocker.unblock(), transaction.atomic(), ExitStack() as stack:
        stack.enter_context(patch.object(step, "Mirror", BorrowingMirror))
        configure(data_dir=(folder := tmp_path_factory.mktemp("shared")))
        yield Project(folder / "project", configure)
        transaction.set_rollback(True)


@pytest.fixture
def chair(project, client, monkeypatch):
    chair = Chair(project, client)
    monkeypatch.setattr(clock, "now", lambda: chair.now)
    return chair


@pytest.fixture
def read(client):
    """Give a function that returns a page's words."""

    def get(path, status=200, **query):
        response = client.get(path, query, follow=True)
        assert response.status_code == status, response.text
        return " ".join(strip_tags(response.text.replace("</td>", " </td>")).split())

    return get
