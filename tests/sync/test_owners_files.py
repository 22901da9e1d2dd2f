"""OWNERS files, from their text to who owns a path."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from sigtrack import clock
from sigtrack.store.cache import atomic
from sigtrack.store.files.owners import owners
from sigtrack.store.models import RepoFile
from sigtrack.sync import archives
from sigtrack.sync.repo_files import save_repo_file
from tests.invented import CODE
from tests.servers import wait_until
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import load, problems

pytestmark = pytest.mark.django_db

FILTERED = r"""
options: {no_parent_owners: true}
filters:
  ".*":
    approvers: [api-approvers]
    emeritus_reviewers: [Old_Hand]
  "^go\\.mod$": {approvers: [dee_deps]}
  "_Test-\\S+$": {approvers: [tam_tester], labels: [area/test]}
"""


def given_files(files):
    load([{"record": "file", "repo": CODE, "path": p, "text": text} for p, text in files.items()])


def approvers(path):
    held = owners(CODE)
    return held.expand(held.of(path).approvers)


def test_approvers_gather_up_the_tree_in_lower_case():
    given_files({"OWNERS": "approvers: ['@Root_Ro']", "pkg/OWNERS": "approvers:\r\n- pia_pkg\r\n"})
    assert approvers("pkg/a/b.go") == {"root_ro", "pia_pkg"}
    assert approvers("cmd/b.go") == {"root_ro"}
    assert problems() == []


def test_filters_match_the_path_below_their_folder_exactly_as_written():
    aliases = "aliases:\n  API-approvers: [Al_Api]\n  apiapprovers: [no_body]"
    given_files({"OWNERS": "approvers: [ro]", "OWNERS_ALIASES": aliases, "api/OWNERS": FILTERED})
    assert approvers("api/go.mod") == {"al_api", "dee_deps"}
    assert approvers("api/v1/go.mod") == approvers("api/a_test-x") == {"al_api"}
    assert owners(CODE).of("api/a_Test-x").labels == {"area/test"}
    assert owners(CODE).emeritus == {"old_hand"}


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("filters:\n  '(': {approvers: [no_body]}\n  '.*': {approvers: [al_api]}", 'filter "("'),
        ("approvers: [al_api]\nfilters:\n  '.*': {approvers: [no_body]}", "ignores filters"),
        ("approvers: [al_api, two words]", "not one login"),
        ("approvers: [al_api]\noptions: {no_parent_owners: maybe}", "true or false"),
    ],
)
def test_a_mistake_shows_on_the_status_page_and_spares_the_rest(text, finding):
    given_files({"pkg/OWNERS": text})
    [(subject, message)] = problems()
    assert subject == "pkg/OWNERS"
    assert finding in message
    assert approvers("pkg/a.go") == {"al_api"}


def test_a_file_that_is_not_yaml_is_named_and_its_parent_serves():
    given_files({"OWNERS": "approvers: [ro_root]", "pkg/OWNERS": "approvers:\n- @al_api"})
    [(subject, message)] = problems()
    assert (subject, "Not valid YAML" in message) == ("pkg/OWNERS", True)
    assert approvers("pkg/a.go") == {"ro_root"}


def test_a_hostile_pattern_finishes():
    given_files({"OWNERS": "filters:\n  '(a+)+$': {approvers: [al_api]}"})
    assert (approvers("a" * 200 + "!"), approvers("aaa")) == (set(), {"al_api"})


def test_other_files_are_kept_but_not_parsed():
    given_files({"docs/CODEOWNERS": "approvers: [no_body]"})
    assert list(RepoFile.objects.values_list("content", "findings")) == [(None, [])]


@pytest.mark.django_db(transaction=True)
def test_saving_the_same_text_keeps_what_was_resolved():
    save_repo_file(CODE, "OWNERS", FILTERED, clock.now())
    before = owners(CODE)
    save_repo_file(CODE, "OWNERS", FILTERED, clock.now())
    assert owners(CODE) is before


def test_a_dump_leaves_out_files_that_do_not_exist(tmp_path):
    save_repo_file(CODE, "OWNERS", "", clock.now())
    save_repo_file(CODE, "pkg/OWNERS", None, clock.now())
    archives.dump(tmp_path / "dump.jsonl", clock.now())
    assert archives.load(tmp_path / "dump.jsonl", clock.now()).files == 1


@needs_real_data
def test_real_api_types_need_an_api_approver_but_go_mod_does_not():
    archives.load(DATA / "github" / "kubernetes-owners.jsonl.gz", clock.now())
    held = owners(CODE)
    assert held.of("staging/src/k8s.io/api/core/v1/types.go").approvers == {"api-approvers"}
    assert held.of("staging/src/k8s.io/api/go.mod").approvers > {"api-approvers"}
    assert problems() == []


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_a_load_and_a_poll_that_save_the_same_files_do_not_deadlock():
    def poll():
        with closing(connection):
            save_repo_file(CODE, "pkg/OWNERS", "approvers: [pol_polled]", clock.now())

    def poll_is_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid() = ANY(pg_blocking_pids(pid)) FROM pg_locks")
            return (True,) in cursor.fetchall()

    given_files({"pkg/OWNERS": "approvers: [old_hand]"})
    with ThreadPoolExecutor() as pool:
        with atomic():
            save_repo_file(CODE, "OWNERS", "approvers: [root_ro]", clock.now())
            polling = pool.submit(poll)
            wait_until(poll_is_waiting)
            save_repo_file(CODE, "pkg/OWNERS", "approvers: [lo_loaded]", clock.now())
        polling.result()
    assert approvers("pkg/a.go") == {"root_ro", "pol_polled"}
