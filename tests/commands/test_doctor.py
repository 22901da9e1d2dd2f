from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from sigtrack import clock
from sigtrack.doctor import assumptions
from sigtrack.doctor.results import Level
from sigtrack.domain.errors import InputError
from sigtrack.sources.archive.records import from_json
from sigtrack.sources.github.listing import ListedItem
from sigtrack.sync import archives
from tests.fakehub import FakeHub
from tests.invented import at, comment, issue, pull, write_archive
from tests.project import sync_git
from tests.sync.polling import TOKEN, Poller, pulls


@pytest.fixture
def hub(project, configure):
    with FakeHub([*pulls(2), issue(3, "2021-06-01")]) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN)
        sync_git()
        Poller().sync()
        yield hub


def doctor(*, fails=False):
    output = StringIO()
    try:
        call_command("doctor", stdout=output)
    except CommandError:
        assert fails, output.getvalue()
    else:
        assert not fails, output.getvalue()
    assert TOKEN not in output.getvalue()
    return " ".join(output.getvalue().split())


def test_a_sound_installation_has_no_fault(hub):
    said = doctor()
    assert "ok Open in kubernetes/kubernetes, node: 2 pull requests and 1 issues, as on" in said
    assert "ok Timelines" in said
    assert "Faults: 0." in said


@pytest.mark.slow
def test_counts_that_differ_from_githubs_are_named(hub):
    hub.put(pull(4, "2021-06-01"))
    assert "we have 2 pull requests and 1 issues, but GitHub has 3 pull requests" in doctor()


def test_a_revoked_token_is_a_fault(hub):
    hub.revoked.add(TOKEN)
    assert "Set a new GITHUB_TOKEN" in doctor(fails=True)


@pytest.mark.slow
def test_a_batch_that_github_cannot_answer_is_noticed(hub):
    hub.max_batch = 1
    assert "warning Batches: 2 at once failed" in doctor()


def test_misspelt_names_get_the_nearest(hub, configure, monkeypatch):
    configure(sigs="nod")
    monkeypatch.setenv("SIGTRACK_REPO", "a/b")
    said = doctor()
    assert "Did you mean SIGTRACK_REPOS?" in said
    assert "sigs.yaml has no nod Did you mean node?" in said


@pytest.mark.slow
def test_every_dead_service_is_named_in_one_run(sigtrack):
    secret = "inventedpassword"
    sigtrack.variables |= {
        "DATABASE_URL": f"postgres://user:{secret}@127.0.0.1:1/db",
        "REDIS_URL": f"redis://:{secret}@127.0.0.1:1",
        "GITHUB_TOKEN": secret,
    }
    result = sigtrack.run("doctor")
    assert result.returncode == 1
    for variable in ("DATABASE_URL", "REDIS_URL", "SIGTRACK_RELEASE_GIT", "GITHUB_API_URL"):
        assert variable in result.stdout
    assert secret not in result.stdout + result.stderr


def test_each_assumption_can_fail():
    """The stand-in is built on them, so only made-up answers can break them."""
    item = from_json(pull(1, "2021-06-01", comment("2021-06-05", "remy_reviewer")))
    out_of_order = [ListedItem(1, at("2021-06-01")), ListedItem(2, at("2021-06-02"))]
    results = [
        assumptions.list_order(out_of_order),
        assumptions.update_times([replace(item, updated_at=item.created_at)]),
        assumptions.timelines([replace(item, labels=())]),
        assumptions.changed_files([replace(item, changed_files=2, files=("a.go",))]),
    ]
    assert {result.level for result in results} == {Level.WARNING}
    assert assumptions.checks([item]).level is Level.UNKNOWN


def test_an_archive_that_was_cut_off_is_a_warning_until_it_loads_whole(hub, tmp_path):
    archive = write_archive(tmp_path / "items.jsonl", pulls(2))
    whole = archive.read_text()
    archive.write_text(whole[:-20])
    archives.load(archive, clock.now())
    assert "warning items.jsonl: loaded only in part; line 3" in doctor()
    archive.write_text(whole)
    archives.load(archive, clock.now())
    assert "ok items.jsonl: loaded" in doctor()


@pytest.mark.slow
def test_loading_the_right_file_clears_the_warning_about_a_wrong_one(hub, project, tmp_path):
    (wrong := tmp_path / "notes.txt").write_text("Ask again")
    with pytest.raises(InputError):
        archives.load(wrong, clock.now())
    assert "warning notes.txt" in doctor()
    project.load(*pulls(1))
    assert "notes.txt" not in doctor()


def test_every_command_names_a_misspelt_variable(site):
    site.variables["SIGTRACK_SIG"] = "storage"
    result = site.run("rebuild")
    assert result.returncode == 0
    assert "SIGTRACK_SIG is not a setting. Did you mean SIGTRACK_SIGS?" in result.stderr
