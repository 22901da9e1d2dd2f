"""A site replaces an earlier one whole or not at all, and nothing that is not its own."""

import pytest
from django.core.management import CommandError, call_command

from sigtrack.domain.errors import InputError
from sigtrack.publishing.folder import MANIFEST, replacing
from tests.project import sync_git


def publish(folder, *names):
    with replacing(folder) as draft:
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(name)


def files(folder):
    return {x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file()}


def test_the_new_site_replaces_all_of_the_old_and_leaves_nothing_beside_it(tmp_path):
    publish(tmp_path / "site", "a/old.html")
    publish(tmp_path / "site", "new.html")
    assert files(tmp_path) == {"site/new.html", f"site/{MANIFEST}"}


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt])
def test_a_run_that_fails_leaves_the_last_site(tmp_path, fault):
    publish(tmp_path / "site", "old.html")
    with pytest.raises(fault), replacing(tmp_path / "site"):
        raise fault
    assert files(tmp_path) == {"site/old.html", f"site/{MANIFEST}"}


def test_a_run_that_was_killed_between_its_renames_loses_nothing(tmp_path):
    publish(tmp_path / "site", "old.html")
    (tmp_path / "site").rename(tmp_path / ".site.sigtrack-old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "site"):
        raise RuntimeError
    assert files(tmp_path) == {"site/old.html", f"site/{MANIFEST}"}


@pytest.mark.parametrize("was_ours", [True, False])
@pytest.mark.parametrize("name", ["CNAME", ".git/HEAD", "a/notes.txt"])
def test_a_folder_with_anyone_elses_file_is_refused(tmp_path, name, was_ours):
    if was_ours:
        publish(tmp_path, "a/old.html")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = files(tmp_path)
    with pytest.raises(InputError, match=f"holds {name}, which sigtrack did not publish"):
        publish(tmp_path, "new.html")
    assert files(tmp_path) == before


def test_a_second_run_is_refused_and_does_not_disturb_the_first(tmp_path):
    with replacing(tmp_path / "site") as draft:
        (draft / "first.html").touch()
        with pytest.raises(InputError, match="Another run"):
            publish(tmp_path / "site", "second.html")
    assert files(tmp_path) == {"site/first.html", f"site/{MANIFEST}"}


@pytest.mark.parametrize("url", ["example.org/x", "https://u:p@example.org/", "https://e.org/?a=1"])
def test_an_address_that_is_no_sites_is_refused(db, configure, tmp_path, url):
    with pytest.raises(CommandError, match="--url must be like"):
        call_command("publish", tmp_path / "site", url=url)


def test_an_empty_database_or_a_mistyped_sig_is_refused(project, configure, tmp_path):
    with pytest.raises(CommandError, match="Nothing has been read"):
        call_command("publish", tmp_path / "site", url="https://example.org/")
    sync_git()
    configure(sigs=("nod",))
    with pytest.raises(CommandError, match="Did you mean node"):
        call_command("publish", tmp_path / "site", url="https://example.org/")


def test_a_private_site_is_refused(db, configure, tmp_path):
    configure(private=True)
    with pytest.raises(CommandError, match="private"):
        call_command("publish", tmp_path / "site", url="https://example.org/")
    assert not (tmp_path / "site").exists()
