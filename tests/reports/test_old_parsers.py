"""After an upgrade, what the earlier parsers read is a gap until it is read again."""

import pytest

from sigtrack import clock
from sigtrack.catalog import REPORTS
from sigtrack.domain.entries import Topic
from sigtrack.store.files.kinds import PARSERS_VERSION
from sigtrack.store.models import Source
from sigtrack.sync.git import step
from tests.feature import code_pull, kep_files, tracking_issue
from tests.gitrepo import WITH_A_GATE
from tests.invented import at
from tests.project import enter, export, polled, sync_git

GAP, TITLE = "not read again since sigtrack was upgraded", "An invented feature"
ASKED = {"kep": 100, "person": "ana_author", "release": "1.22"}


@pytest.fixture
def upgraded(project, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: at("2021-06-30"))
    project.enhancements.commit("2021-05-01", kep_files(extra=WITH_A_GATE))
    sync_git()
    source = Source.objects.get(name=step.ENHANCEMENTS.name)
    source.cursor["parsers"] = PARSERS_VERSION - 1
    source.save()
    enter("2021-06-28", Topic(sig="node", day="2021-06-29", text="Look", link="KEP-100"))
    return project


@pytest.mark.parametrize("has_items", [False, True])
def test_whatever_shows_a_kep_names_the_gap(upgraded, client, has_items):
    if has_items:
        upgraded.load(tracking_issue(code=[1]), code_pull(1, labels=["kind/api-change"]))
        polled("2021-01-01", "2021-06-30")
    pages = [f"/sig/node/{kind.path}" for kind in REPORTS.values() if kind.template]
    pages += ["/keps/100/", "/people/ana_author/"]
    texts = {path: client.get(path).text for path in pages} | {
        name: client.get(f"/api/v1/sigs/node/{name}", ASKED | {"format": "md"}).text
        for name in REPORTS
    }
    showing = {name for name, text in texts.items() if TITLE in text or "WarmPools" in text}
    assert showing >= {"keps", "kep", "meeting", "notes", "/sig/node/keps/", "/keps/100/"}
    assert {name for name in showing if GAP not in texts[name]} == set()


def test_the_gap_lasts_until_the_files_are_read_again(upgraded, configure):
    assert not export("meeting")["coverage"]["is_settled"]
    configure(enhancements_git=str(upgraded.folder / "absent"))
    sync_git()
    assert GAP in str(export("keps")["git_gaps"])
    configure(enhancements_git=str(upgraded.enhancements.folder))
    sync_git()
    assert export("keps")["git_gaps"] == []
