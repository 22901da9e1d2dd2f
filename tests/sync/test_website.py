"""The website's few files, without the rest of it; and what GitHub adds to the KEPs' record."""

import subprocess

import pytest

from sigtrack.config import load_config
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.sources.formats.announcement_md import parse_announcement
from sigtrack.sources.formats.feature_gates import parse_gate_list, parse_gate_page
from sigtrack.store import models
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index
from sigtrack.store.items.save import read_items
from tests.feature import code_pull
from tests.gitrepo import announcement, gate_list, gate_page
from tests.invented import as_item, event, repo_file
from tests.keps.test_tracking_issue import edited_issue
from tests.project import sync_git
from tests.shared_data import DATA, needs_real_data

pytestmark = pytest.mark.real_sync


def contents(kind):
    return [each.revision.content for each in file_index(kind).readable]


@pytest.mark.slow
def test_only_the_wanted_files_of_the_last_commit_are_fetched(project, configure, settings):
    site = project.website
    site.git("config", "uploadpack.allowFilter", "true")
    site.git("branch", "--move", "trunk")
    site.commit("2021-01-01", gate_page(alpha="1.20") | {"static/film.mp4": "Large."})
    site.commit("2021-06-01", gate_page(alpha="1.21"))
    configure(website_git=site.folder.as_uri())
    sync_git()
    site.commit("2021-09-01", announcement("1.22", 7, path="2021/kubernetes-v{}-release/index.md"))
    sync_git()
    assert [str(gate.steps[0].since) for gate in contents(FileKind.GATE)] == ["1.21"]
    assert [post.stages for post in contents(FileKind.ANNOUNCEMENT)] == [{7: "stable"}]
    clone = settings.SIGTRACK.data_dir / "git" / "website.git"
    command = ["git", "-C", clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)"]
    held = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert (held.count("blob"), held.count("commit")) == (2, 2)


def test_it_is_not_asked_for_by_default_where_the_keps_come_from_a_folder():
    assert load_config({}).website_location == "https://github.com/kubernetes/website"
    assert load_config({"SIGTRACK_ENHANCEMENTS_GIT": "keps.bundle"}).website_location is None


def test_a_highlight_counts_for_the_kep_that_it_credits():
    [text] = announcement("1.40", 1).values()
    text += (
        "## New features in Beta\n### Stable pools\nIt builds on kep.k8s.io/2.\n\n"
        "This work was done as part of [KEP-3](https://kep.k8s.io/3).\n"
        "## Alpha: Cold pools\nSee kep.k8s.io/4.\n## Removals\nSee kep.k8s.io/5.\n"
    )
    assert parse_announcement(text).value.stages == {1: "stable", 3: "beta", 4: "alpha"}


@pytest.mark.parametrize(
    "change", [("v1.40: Invented", "v1.40 sneak peek"), ("This release", "We")]
)
def test_another_post_on_a_release_is_no_announcement(change):
    [text] = announcement("1.40", 1).values()
    parsed = parse_announcement(text.replace(*change))
    assert (parsed.value, parsed.findings) == (None, ())


def test_a_gates_page_reads_the_same_from_windows_and_names_what_is_unclear():
    [text] = gate_page(alpha="1.9", beta="1.30.1").values()
    assert parse_gate_page("\ufeff" + text.replace("\n", "\r\n")) == parse_gate_page(text)
    assert [str(step.since) for step in parse_gate_page(text).value.steps] == ["1.9", "1.30"]
    [finding] = parse_gate_page(text.replace("1.9", "soon")).findings
    assert finding.line == 4


@needs_real_data
def test_a_real_list_of_gates_is_read_whole():
    text = (DATA / "gates" / "kueue-versioned_feature_list.yaml").read_text(encoding="utf-8")
    parsed = parse_gate_list(text)
    assert sum(len(gate.steps) for gate in parsed.value) == text.count("preRelease:")
    assert not parsed.findings


def test_a_poll_keeps_the_history_of_a_tracking_issues_description(hub, poller):
    hub.replace([edited_issue()])
    poller.sync()
    [issue] = read_items(models.Item.objects.all())
    assert issue.earlier_bodies == as_item(edited_issue()).earlier_bodies != ()


@pytest.mark.slow
def test_the_list_of_gates_is_read_again_when_a_change_to_it_merges(hub, poller):
    hub.replace([code_pull(1), repo_file(GATE_LIST_PATH, gate_list(Alpha="1.21"))])
    poller.sync()
    promotion = code_pull(2, event("2021-07-01", "merged"), files=[GATE_LIST_PATH])
    hub.replace([code_pull(1), promotion, repo_file(GATE_LIST_PATH, gate_list(Beta="1.22"))])
    poller.later(minutes=5)
    texts = models.GateList.objects.order_by("seen_at").values_list("text", flat=True)
    assert ["Beta" in text for text in texts] == [False, True]
