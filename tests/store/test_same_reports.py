"""Every report is the same with the cache and without it, after each kind of write."""

import os
import subprocess
import sys
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection, transaction

from sigtrack import clock
from sigtrack.catalog import REPORTS, build_report
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import Wrangler
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.keps.projects import Card
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.jobs.forgetting import forget
from sigtrack.store import cache, outbox
from sigtrack.store.cache import Version
from sigtrack.store.files.feature_gates import public_record
from sigtrack.store.files.owners import owners
from sigtrack.store.items.rebuild import ensure_derived, set_private
from sigtrack.store.keps import projects
from sigtrack.store.keps.tracking import folder_numbers
from sigtrack.sync.repo_files import save_repo_file
from tests.fakehub import FakeHub
from tests.feature import FOLDER, code_pull, kep_files, kep_pull, tracking_issue
from tests.invented import AUTHOR, CODE, ENHANCEMENTS, at, comment, issue, write_archive
from tests.project import enter, job_fails, options_for, sync_git
from tests.sync.polling import TODAY, TOKEN, Poller

OPTIONS = {"as_of": "2021-07-01T13:00", "kep": "100", "person": AUTHOR}
GATES = (
    "- name: First\n  versionedSpecs:\n  - {default: false, preRelease: Alpha, version: '1.22'}\n"
)
BOARD = "kubernetes/7"


@pytest.fixture(autouse=True)
def _a_kep(project, configure):
    configure(file=ConfigFile.model_validate({"boards": {"1.22": BOARD}}))
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    project.load(code_pull(1), kep_pull(7))


def every_report(now):
    with cache.memoizing(), patch.object(cache, "_memoized", checking(cache._memoized)):
        return {
            name: build_report(name, "node", options_for(name, **OPTIONS), now) for name in REPORTS
        }


def checking(memoized):
    """Wrap the cache's look-up, so that each value that threads share must be immutable."""

    def checked(function, *arguments):
        value = function(*arguments)
        assert is_immutable(value) or is_kept_by_the_cache(value), value
        return value

    def look_up(key):
        found = memoized(key)
        return partial(checked, found) if key.__name__ == "current" else found

    return look_up


def is_kept_by_the_cache(value):
    """Tell whether it is the store of `cached_each`, which no caller is given."""
    return type(value) is dict and all(map(is_immutable, value.values()))


def is_immutable(value, depth=3):
    """Look into the containers that the store builds, and not into what a file was parsed to."""
    if is_dataclass(value):
        public = (getattr(value, x.name) for x in fields(value) if not x.name.startswith("_"))
        return value.__dataclass_params__.frozen and (
            depth < 3 or all(is_immutable(each, 1) for each in public)
        )
    if isinstance(value, list | dict | set) or hasattr(value, "_meta"):
        return False
    inside = value.values() if hasattr(value, "values") else value
    is_container = hasattr(value, "values") or isinstance(value, tuple | frozenset)
    return not is_container or all(is_immutable(each, depth - 1) for each in inside)


def without_the_cache(now):
    with cache.writing(Version.GIT):  # in which nothing is kept, or taken from what was
        built = every_report(now)
        transaction.set_rollback(True)
    return built


def check_after_each(writes):
    now = clock.now()
    before = every_report(now)
    for name, write in writes.items():
        write()
        after = every_report(now)
        with cache.writing(Version.GIT):  # which empties the cache, for the next line to fill
            pass
        assert after == every_report(now), name
        assert after != before, f"{name} changed no report, so it tests nothing"
        before = after
    assert before == without_the_cache(now)


def test_after_each_kind_of_write(project, configure):
    def commit():
        project.enhancements.commit("2021-05-06", kep_files(title="Second"))
        sync_git()

    def propose():
        project.enhancements.propose(7, "2021-05-07", kep_files("beta"))
        sync_git()

    def poll():
        with FakeHub([code_pull(2, comment("2021-06-02", "helper_robot"))], now=TODAY) as hub:
            configure(github_api_url=hub.url, github_token=TOKEN)
            Poller().sync()

    def derive():
        rules = {"boards": {"1.22": BOARD}, "activity": {"robots": ["helper_robot"]}}
        configure(file=ConfigFile.model_validate(rules))
        every_report(clock.now())  # or else the new settings alone would empty the cache
        ensure_derived()

    def files():
        save_repo_file(CODE, "OWNERS_ALIASES", "aliases: {sig-node-reviewers: [rex_r]}", TODAY)
        save_repo_file(CODE, GATE_LIST_PATH, GATES, TODAY)

    card = Card(BOARD, "a", TODAY, 100, "First", {"Status": "At risk for code freeze"})
    check_after_each(
        {
            "a commit": commit,
            "a proposal": propose,
            "a load": lambda: project.load(tracking_issue(code=[1])),
            "an entry": lambda: enter("2021-05-05", Wrangler(kep=100, release="1.22", login="w_w")),
            "OWNERS and gates": files,
            "a board": lambda: projects.save_board(BOARD, [card], TODAY),
            "TestGrid": lambda: job_fails("serial", TODAY),
            "the outbox": lambda: outbox.enqueue("k", "node", MessageKind.ALERTS, {}, TODAY),
            "hiding": lambda: set_private(ENHANCEMENTS, is_private=True),
            "showing": lambda: set_private(ENHANCEMENTS, is_private=False),
            "forgetting": lambda: forget(ENHANCEMENTS, TODAY),
            "a poll": poll,
            "deriving": derive,
        }
    )


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_after_a_write_by_another_process(project, tmp_path):
    name, config = connection.settings_dict["NAME"], settings.SIGTRACK
    url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    variables = os.environ | {
        "DJANGO_SETTINGS_MODULE": "sigtrack.settings",
        "DATABASE_URL": f"sqlite:///{name}" if connection.vendor == "sqlite" else url,
        "SIGTRACK_DATA_DIR": str(config.data_dir),
        "SIGTRACK_ENHANCEMENTS_GIT": config.enhancements_git,
        "SIGTRACK_RELEASE_GIT": config.release_git,
        "SIGTRACK_COMMUNITY_GIT": config.community_git,
    }

    def run(*arguments):
        manage = Path(__file__).parents[2] / "manage.py"
        subprocess.run([sys.executable, manage, *arguments], env=variables, check=True)

    project.enhancements.commit("2021-05-06", kep_files(title="Second"))
    archive = write_archive(tmp_path / "more.jsonl", [tracking_issue(code=[2]), code_pull(2)])
    check_after_each(
        {
            "a commit": lambda: run("sync", "--only", "git"),
            "a load": lambda: run("load", archive),
            "forgetting": lambda: run("forget", ENHANCEMENTS),
        }
    )


def test_a_folder_is_no_longer_lent_once_its_own_issue_arrives(project):
    link = f"https://github.com/{ENHANCEMENTS}/tree/master/{FOLDER}"
    project.load(issue(99, "2021-04-01", repo=ENHANCEMENTS, body=f"- KEP: {link}"))
    assert folder_numbers() == {99: 100}
    project.load(issue(100, "2021-04-01", repo=ENHANCEMENTS))
    assert folder_numbers() == {}


def test_polls_leave_what_they_did_not_change(project, configure):
    def kept():
        return public_record({}, at("2021-07-01")), owners(CODE)

    with FakeHub([code_pull(2)], now=TODAY) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN)
        (poller := Poller()).sync()
        sync_git()
        before, data, git = kept(), cache.key(Version.DATA), cache.key(Version.GIT)
        poller.later(hours=1)
        sync_git()
    assert cache.key(Version.DATA) == data
    project.load(code_pull(3))
    assert (cache.key(Version.DATA) != data, cache.key(Version.GIT)) == (True, git)
    assert list(map(id, kept())) == list(map(id, before))
