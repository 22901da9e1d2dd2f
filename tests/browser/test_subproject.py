"""A subproject's maintainer takes a release from its plan to its retro."""

import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from sigtrack import clock
from sigtrack.demo.hub import SUBPROJECT_REPO
from sigtrack.demo.project import write_project
from tests.browser.steps import clipboard, fill_in, open_tab, sign_in
from tests.fakehub import FakeHub
from tests.fakehub.archive import read_archive
from tests.servers import PostgreSQL, Redis, wait_until
from tests.sync.polling import TOKEN

FORM = "Set the dates or the plan"


class Site(NamedTuple):
    url: str
    git: Path  # the subproject's
    read_git: Callable[[], object]


@pytest.fixture
def loaded(sigtrack):
    """Give a demo of this test's own, since the test tags a release in it."""
    sigtrack.variables["SIGTRACK_DEMO"] = 1
    with sigtrack.serving("demo") as url:
        git = sigtrack.folder / "demo" / "project" / "thermal-agent.git"
        yield Site(url, git, lambda: sigtrack.run("sync", "--only", "git").check_returncode())


@pytest.fixture
def polled(sigtrack, tmp_path):
    """Give the same subproject, which a Celery worker reads from the stand-in for GitHub."""
    project, settings = tmp_path / "project", tmp_path / "sigtrack.toml"
    write_project(project, clock.now())
    git = project / "thermal-agent.git"
    settings.write_text(
        f'[sigs.node]\nsubprojects = ["thermal-agent"]\n[repos."{SUBPROJECT_REPO}"]\ngit = "{git}"'
    )
    records = read_archive(project / "items.jsonl.gz")
    with ExitStack() as stack:
        hub = stack.enter_context(FakeHub(x for x in records if x.get("repo") == SUBPROJECT_REPO))
        sigtrack.variables |= {
            "GITHUB_API_URL": hub.url,
            "GITHUB_TOKEN": TOKEN,
            "DATABASE_URL": stack.enter_context(PostgreSQL()).url,
            "REDIS_URL": stack.enter_context(Redis()).url,
            "SIGTRACK_CONFIG": settings,
            "SIGTRACK_REPOS": "example/orbit",
            "SIGTRACK_ENHANCEMENTS_REPO": "example/enhancements",
            "SIGTRACK_ENHANCEMENTS_GIT": project / "enhancements.git",
            "SIGTRACK_RELEASE_GIT": project / "sig-release.git",
            "SIGTRACK_COMMUNITY_GIT": project / "community.git",
        }
        url = stack.enter_context(sigtrack.serving())
        worker = stack.enter_context(ExitStack())

        def restart_the_worker():
            """A quiet repository's git is read only hourly, or when a worker starts."""
            worker.close()
            worker.enter_context(sigtrack.running("worker", "--beat"))

        restart_the_worker()
        yield Site(url, git, restart_the_worker)


def retro(page, site, release):
    address = f"{site.url}/api/v1/sigs/node/retro?repo={SUBPROJECT_REPO}&release={release}"
    reply = page.request.get(address)
    return reply.json() if reply.ok else {}


def is_read(report):
    return report.get("tag") and report["coverage"]["state"] == "complete"


def titles(page, within):
    return page.locator(f"{within} [data-open]")


@pytest.mark.parametrize("source", ["loaded", "polled"])
def test_from_the_plan_to_the_retro(request, sigtrack, page, source):
    site = request.getfixturevalue(source)
    wait_until(lambda: is_read(retro(page, site, "0.3")))
    sign_in(page, site.url, sigtrack)
    page.locator("header .menu summary").first.click()
    page.get_by_role("link", name="thermal-agent", exact=True).first.click()
    open_tab(page, "Burndown")
    expect(page.locator("h1")).to_have_text("Burndown 0.6")
    expect(page.locator(".plan-source")).to_contain_text("Release 0.6 plan")
    expect(page.locator(".plan-source")).to_contain_text("estimated")
    expect(page.locator(".figures a b")).to_have_text(["0", "3", "1"])

    correct_the_plan(page, site)
    expect(page.locator(".figures b").nth(1)).to_have_text("1")
    expect(page.locator("[data-chart]")).to_contain_text("Code freeze")
    expect(titles(page, "main")).to_contain_text(["Report fan speeds", "Metrics stop"])

    subprocess.run(["git", "branch", "release-0.6"], cwd=site.git, check=True)
    tagger = ["-c", "user.name=Anjali Rao", "-c", "user.email=anjali@example.com"]
    tag = ["tag", "--no-sign", "-m", "v0.6.0", "v0.6.0", "release-0.6"]
    subprocess.run(["git", *tagger, *tag], cwd=site.git, check=True)
    site.read_git()
    wait_until(lambda: retro(page, site, "0.6").get("tag"))

    open_tab(page, "Retro")
    expect(page.locator("h1")).to_have_text("Retro 0.7")
    page.get_by_role("link", name="See the retro of 0.6").click()
    expect(page.locator(".figures a").first).to_contain_text("1 of 3 planned shipped")
    expect(page.locator(".figures")).to_contain_text("9 PRs in v0.6.0")
    expect(titles(page, "#shipped")).to_have_text(["Raise an event when a sensor fails"])
    fill_in(page, "Add a note", text="The plan was short enough to read.")
    page.get_by_role("button", name="Copy report").click()
    assert "The plan was short enough to read" in clipboard(page)

    page.locator("#shipped").get_by_role("link", name="From 0.5").click()
    expect(titles(page, "#missed")).to_have_text(["Raise an event when a sensor fails"])
    # Only the earlier versions of 0.4's plan issue have this.
    assert [x["title"] for x in retro(page, site, "0.4")["taken_out"]] == ["Support Windows nodes"]
    assert retro(page, site, "0.7")["deadlines"][-1]["date"] == str(day(90))


def day(ahead):
    return clock.now().date() + timedelta(ahead)


def correct_the_plan(page, site):
    """Mistype a date and then the issue, and save with a double click."""
    triage = page.request.get(f"{site.url}/api/v1/sigs/node/triage?repo={SUBPROJECT_REPO}").json()
    [plan] = (x["number"] for x in triage["issues"] if x["title"] == "What we must finish first")
    page.get_by_text(FORM).first.click()
    form = page.locator("form:has([name=code_freeze]):visible")
    form.locator("[name=day]").fill(str(day(20)))
    for name, typed, refusal in (
        ("code_freeze", str(day(30)), "Code freeze cannot be after the release"),
        ("code_freeze", str(day(10)), None),
        ("plan", f"{plan}0", f"#{plan}0 is no issue of {SUBPROJECT_REPO}"),
        ("plan", f" #{plan}", None),
    ):
        form.locator(f"[name={name}]").fill(typed)
        if refusal:
            form.get_by_role("button", name="Save").click()
            expect(page.get_by_role("alert")).to_contain_text(refusal)
    form.get_by_role("button", name="Save").dblclick()
    expect(page.locator(".message.success")).to_be_visible()
    expect(page.locator("h1")).to_have_text("Burndown 0.6")
    expect(page.locator(".plan-source")).to_contain_text("What we must finish first")
    expect(page.locator(".plan-source")).to_contain_text("set by (local)")
    days = {x["name"]: x["date"] for x in retro(page, site, "0.6")["deadlines"]}
    assert (days["code_freeze"], days["release"]) == (str(day(10)), str(day(20)))
    entries = page.request.get(f"{site.url}/sig/node/notes/?repo={SUBPROJECT_REPO}").text()
    assert entries.count("Set 0.6: code freeze") == 1
