"""An operator starts an instance, backs it up, and replaces it."""

from playwright.sync_api import expect

from tests.browser.steps import fill_in, search, sign_in
from tests.commands.installation import Installation
from tests.invented import pull, write_archive


def test_what_people_entered_outlives_a_move_and_an_upgrade(sigtrack, page, tmp_path):
    archive = write_archive(tmp_path / "items.jsonl", [pull(7, "2021-06-01")])
    backup = tmp_path / "backup.jsonl.gz"
    assert sigtrack.run("load", archive).returncode == 0
    with sigtrack.serving("up", "--no-sync") as url:
        sign_in(page, url, sigtrack)
        search(page, "7")
        fill_in(page, "Move", lane="waiting_on_author")
        assert sigtrack.run("dump", backup).returncode == 0

    new = Installation(tmp_path / "new")
    for command in (["load", backup], ["migrate"], ["rebuild"]):
        assert new.run(*command).returncode == 0
    with new.serving("up", "--no-sync") as url:
        page.goto(f"{url}/status/")
        expect(page.get_by_role("row", name="backup.jsonl.gz")).to_contain_text("Loaded")
        search(page, "7")
        expect(page.locator(".verdict")).to_contain_text("Moved here by (local)")
