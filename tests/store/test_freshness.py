"""Files, tracking issues and entries are cached. No report may outlive a change to them."""

from dataclasses import replace

from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import LinkCorrection, Wrangler
from sigtrack.domain.items import Ref
from sigtrack.store import models
from sigtrack.store.items.rebuild import ensure_derived, rebuild_derived
from sigtrack.store.keps.links import unfetched
from sigtrack.sync.repo_files import save_repo_file
from tests.gitrepo import kep_yaml
from tests.invented import CODE, ENHANCEMENTS, at, comment, demilestoned, pull
from tests.project import enter, export, save_entry, sync_git
from tests.retro.cycle import KEP_PATH, track, write_kep

AS_OF = "2021-06-01"


def board(key):
    return [row[key] for row in export("keps", as_of=AS_OF)["keps"]]


def test_an_edited_a_deleted_and_a_rewritten_file_show_at_once(project):
    def title_after_a_poll():
        sync_git()
        return board("title")

    write_kep(project, title="First")
    assert title_after_a_poll() == ["First"]
    write_kep(project, "2021-05-02", title="Second")
    assert title_after_a_poll() == ["Second"]
    project.enhancements.git("reset", "--hard", "HEAD~2")
    assert title_after_a_poll() == []
    write_kep(project, "2021-04-01", title="Third")
    assert title_after_a_poll() == ["Third"]
    project.enhancements.commit("2021-04-02", {KEP_PATH: None})
    assert title_after_a_poll() == []


def test_a_changed_tracking_issue_shows_at_once(project):
    sync_git()
    track(project)
    assert board("status") != ["moved"]
    track(project, demilestoned("2021-05-20", "v1.22"))
    assert board("status") == ["moved"]


def test_a_new_proposal_shows_at_once(project):
    def titles_after_a_push(day, title):
        files = {KEP_PATH: kep_yaml(title=title)}
        project.enhancements.propose(7, day, files)
        sync_git()
        return board("title")

    project.load(pull(7, "2021-05-01", repo=ENHANCEMENTS, files=[KEP_PATH]))
    sync_git()
    assert board("title") == []
    assert titles_after_a_push("2021-05-02", "First") == ["First"]
    assert titles_after_a_push("2021-05-03", "Second") == ["Second"]


def test_changed_owners_show_at_once(project):
    def reviewers_after_loading(login):
        project.load(pull(1, "2021-05-01"))
        save_repo_file(
            CODE, "OWNERS_ALIASES", f"aliases: {{sig-node-reviewers: [{login}]}}", clock.now()
        )
        return [row["login"] for row in export("reviewers", as_of=AS_OF)["reviewers"]]

    assert reviewers_after_loading("rex_reviewer") == ["rex_reviewer"]
    assert reviewers_after_loading("ria_reviewer") == ["ria_reviewer"]


def test_an_entry_and_its_retraction_show_at_once(project):
    write_kep(project)
    sync_git()
    assert board("wrangler") == [None]
    entry = enter("2021-05-05", Wrangler(kep=812, release="1.22", login="wren_wrangler"))
    assert board("wrangler") == ["wren_wrangler"]
    save_entry(replace(entry, retracted_at=at("2021-05-06"), retracted_by="cleo_chair"))
    assert board("wrangler") == [None]


def test_naming_another_robot_derives_activity_again(project, configure):
    def others_active_at():
        ensure_derived()
        return export("triage", as_of=AS_OF)["pull_requests"][0]["others_active_at"]

    project.load(pull(1, "2021-05-01", comment("2021-05-03", "helper_robot")))
    assert others_active_at() == "2021-05-03T12:00:00Z"
    robots = ["k8s-ci-robot", "Helper_Robot"]
    configure(file=ConfigFile.model_validate({"activity": {"robots": robots}}))
    assert others_active_at() is None


def test_a_pull_request_that_is_linked_by_hand_is_wanted_until_that_is_retracted(project):
    said = LinkCorrection(kep=812, release="1.22", repo=CODE, number=777, linked=True)
    entry = enter("2021-05-05", said)
    assert unfetched() == {Ref(CODE, 777)}
    save_entry(replace(entry, retracted_at=at("2021-05-06"), retracted_by="cleo_chair"))
    assert unfetched() == set()


def test_an_entry_that_cannot_be_read_costs_only_itself(project):
    write_kep(project)
    sync_git()
    added = {"at": "2021-05-01T00:00:00Z", "author": "a", "action": "added"}
    changes = [added | {"content": {"kind": "new"}}]
    models.Entry.objects.create(uid="x", at=at("2021-05-01"), changes=changes)
    enter("2021-05-05", Wrangler(kep=812, release="1.22", login="wren_wrangler"))
    assert board("wrangler") == ["wren_wrangler"]


def test_a_rebuild_mends_what_is_held(project):
    sync_git()
    track(project, comment("2021-05-09", "only_here"))
    models.Span.objects.update(title="Damaged")
    assert board("title") == ["Damaged"]
    rebuild_derived()
    assert board("title") == ["Invented change 812"]
