"""The scheduled workflow, run again and again against the stand-ins."""

import json
import re
import shutil
from datetime import timedelta

import feedparser
import pytest
import yaml

from sigtrack import clock
from tests.commands.installation import Installation
from tests.deployment.actions import SITE_URL, TOKEN, WORKFLOW, Actions
from tests.fakehub import FakeHub
from tests.fakeslack import SECRET, FakeSlack, text_of
from tests.feature import kep_files
from tests.invented import event, pull
from tests.project import SIGS_YAML, Project
from tests.publishing.files import faults_in


def test_actions_are_pinned_and_only_deploying_may_write_to_pages():
    workflow = yaml.safe_load(WORKFLOW.read_text())
    build, deploy = workflow["jobs"].values()
    used = [step["uses"] for step in build["steps"] + deploy["steps"] if "uses" in step]
    assert all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", each) for each in used)
    assert (workflow["permissions"], build["permissions"]["pages"]) == ({}, "read")
    assert (deploy["needs"], workflow["concurrency"]["cancel-in-progress"]) == ("build", False)


@pytest.mark.slow
def test_disturbed_runs_end_with_a_servers_reports_and_one_digest(tmp_path):
    now = clock.now()
    began, variables = now - timedelta(minutes=40), {}
    project = Project(tmp_path / "project", lambda **git: variables.update(git))
    sigs = SIGS_YAML.replace("Tuesday", f"{began:%A}").replace("10:00", f"{began:%H:%M}")
    project.community.commit("2020-01-02", {"sigs.yaml": sigs.replace("PT (Pacific Time)", "UTC")})
    project.enhancements.commit("2021-05-05", kep_files())
    merged = [
        pull(n, now - timedelta(n), event(now - timedelta(n - 1), "merged")) for n in range(9, 400)
    ]
    items = [*(pull(n, now - timedelta(n)) for n in range(1, 9)), *merged]
    with FakeHub(items) as hub, FakeSlack() as slack:
        variables = {f"SIGTRACK_{name.upper()}": x for name, x in variables.items()}
        variables["GITHUB_API_URL"] = hub.url
        actions = Actions(tmp_path, {"SLACK_WEBHOOK": slack.url()}, **variables)

        def published(name):
            return json.loads((actions.site / f"api/v1/sigs/node/{name}.json").read_text())

        hub.budget.limit, hub.budget.used = 1000, 720
        assert actions.run() == [], actions.log
        assert "not finished, so the next sync goes on" in actions.log
        assert len(published("triage")["pull_requests"]) == 8
        assert hub.budget.remaining >= 200

        hub.budget.used, before = 0, published("triage")
        hub.fail("unauthorized", times=None)
        assert actions.run() == ["Sync"]
        assert published("triage") == before

        hub.heal()
        shutil.rmtree(actions.cache)
        assert actions.run() == [], actions.log
        assert actions.run() == [], actions.log

        server = Installation(tmp_path / "server", GITHUB_TOKEN=TOKEN, **variables)
        assert server.run("sync").returncode == 0
    for name in ("triage", "weekly", "queues", "reviewers", "keps", "burndown", "retro"):
        ours = published(name) | {"coverage": None}
        assert ours == server.export(name, "--as-of", ours["as_of"]), name
    [digest] = [text for text in map(text_of, slack.messages) if "weekly digest" in text]
    assert f"<{SITE_URL}/sig/node/|" in digest
    feed = feedparser.parse((actions.site / "sig/node/feed.atom").read_bytes())
    assert any(f"{began.day} {began:%b %Y, %H:%M}" in entry.summary for entry in feed.entries)
    assert list(actions.site.glob("sig/node/reports/*/report.md"))
    assert list(faults_in(actions.site, f"{SITE_URL}/")) == []
    assert TOKEN not in actions.log
    assert SECRET not in actions.log
