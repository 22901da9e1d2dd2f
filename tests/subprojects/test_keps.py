"""A subproject's own KEPs, beside Kubernetes' of the same numbers."""

import subprocess

import pytest

from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import Note, StatusOverride, Topic
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.subprojects.keps import gates_promoted
from sigtrack.jobs.forgetting import forget
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.search import HitKind, find
from sigtrack.store import models
from sigtrack.sync.git.subprojects import mirror_of
from tests import gitobjects
from tests.gitrepo import GitRepo
from tests.invented import milestoned
from tests.project import SIGS_YAML, enter, export, polled, sync_git
from tests.shared_data import DATA, needs_real_data
from tests.subprojects.driver import DRIVER, report, settings_of, their_issue, their_pull
from tests.web.people import sign_in

TODAY = "2021-07-10"
GATES = """\
- name: Gated
  versionedSpecs:
  - {preRelease: Alpha, version: "0.2", default: false}
  - {preRelease: Beta, version: "0.3", default: true}
- name: Stuck
  versionedSpecs:
  - {preRelease: Alpha, version: "0.2", default: false}
"""


def kep(number, title, stage, gate=None, **milestones):
    text = f"title: {title}\nstatus: provisional\nauthors: ['@ada_author']\nstage: {stage}\n"
    text += f"latest-milestone: {milestones[stage]}\nmilestone: {milestones}\n"
    text += f"feature-gates: [{{name: {gate}}}]\n" if gate else ""
    return {f"keps/{number}-{title.lower().replace(' ', '-')}/kep.yaml": text}


def tag(git, name):
    store = git.folder / ".git"
    gitobjects.write(store / "refs/tags" / name, (store / gitobjects.MASTER).read_bytes())


def code(number, merged, body="", **fields):
    fields = {"labels": ["kind/feature"], "files": ["pkg/driver.go"]} | fields
    return their_pull(number, "2021-03-20", merged=merged, body=body, **fields)


def fill(project):
    """Seven KEPs aim at 0.3, which is out, and one at 0.4. Kubernetes has a KEP 11 too."""
    project.enhancements.commit(
        "2021-03-01",
        {"keps/sig-node/11-x/kep.yaml": "title: Gated pods\nstage: alpha\nlatest-milestone: v1.22"},
    )
    git = GitRepo(project.folder / "driver")
    git.commit("2021-01-01", {"keps/NNNN-template/kep.yaml": "title: KEP Template"})
    tag(git, "v0.1.0")
    git.commit("2021-03-01", kep(11, "Gated", "alpha", alpha="v0.2"), "KEP (#1)")
    tag(git, "v0.2.0")
    aims = (
        kep(11, "Gated", "beta", alpha="v0.2", beta="v0.3.0"),
        kep(12, "Held back", "beta", "Stuck", alpha="v0.2", beta="v0.3"),
        kep(13, "Plain", "alpha", alpha="v0.3"),
        kep(14, "Only words", "alpha", alpha="v0.3"),
        kep(15, "Late", "alpha", alpha="v0.3"),
        kep(16, "Unproven", "beta", alpha="v0.2", beta="v0.3"),
        kep(17, "Promoted", "beta", "LongNamedFeatureGates", alpha="v0.2", beta="v0.3"),
    )
    for number, files in enumerate(aims, 101):
        git.commit("2021-03-10", files, f"Aim (#{number})")
    git.commit("2021-04-01", {GATE_LIST_PATH: GATES, "pkg/big.go": "x"}, "List the gates")
    for number in (22, 23, 24, 26):
        git.commit("2021-04-02", {}, f"Invented change (#{number})")
    git.commit("2021-04-02", {}, "Graduate LongNamedFeatureGate to beta (#27)")
    git.commit("2021-05-01", {"keps/13-plain/README.md": "Words"}, "Reword (#28)")
    tag(git, "v0.3.0")
    git.commit("2021-05-10", {}, "Invented change (#25)")
    git.commit("2021-06-01", kep(18, "Coming", "alpha", alpha="v0.4"), "Aim (#108)")
    kubernetes = "https://github.com/kubernetes/enhancements/issues/11"
    project.load(
        code(22, "2021-04-02", "Part of #12"),
        code(23, "2021-04-02", f"Fixes #13, and builds on {kubernetes}"),
        code(24, "2021-04-02", "Fixes #14", files=["site/docs.md"]),
        code(25, "2021-05-10", title="KEP-15: the code"),
        code(26, "2021-04-02", "As KEP-16 has it"),
        code(27, "2021-04-02", title="Graduate LongNamedFeatureGate to beta"),
        code(29, None, "Fixes #18", draft=True),
        code(31, None, "Part of #13"),  # untouched since before 0.3 came out
        code(30, None, title="KEP-4815: follow upstream"),
        their_issue(14, "2021-02-01", milestoned("2021-06-01", "v0.4")),
    )
    return git


def rows(release, as_of=TODAY, **options):
    return {x["number"]: x for x in report("keps", release=release, as_of=as_of, **options)["keps"]}


def hits(text):
    found = find(text, resolve_scope(None, {"as_of": TODAY}, clock.now())).hits
    return {(hit.repo, hit.key) for hit in found if hit.kind is HitKind.KEP}


@pytest.fixture
def driver(project, configure):
    git = fill(project)
    configure(file=settings_of(git))
    sync_git()
    polled("2021-01-01", TODAY, "all", DRIVER)
    return git


def test_only_a_gate_or_code_in_the_tag_shows_that_a_kep_shipped(driver):
    assert {number: row["next_step"] for number, row in rows("0.3").items()} == {
        11: "Shipped in 0.3. Gated is beta from 0.3.",
        12: "The gate Stuck was still alpha in 0.3.",
        13: "Shipped in 0.3. #23 is in the tag.",
        14: "kep.yaml aimed at it, but nothing confirms it.",
        15: "#25 was still open at the release.",
        16: "Code merged, but nothing shows that the stage was reached.",
        17: "Shipped in 0.3. #27, which makes it beta, is in the tag.",
    }
    plain = rows("0.3")[13]
    assert [(x["number"], x["role"]) for x in plain["pull_requests"]] == [
        (28, "kep"),
        (103, "kep"),
        (23, "code"),
        (31, "code"),
    ]
    assert [x["name"] for x in plain["checks"]] == ["kep_merged", "code_ready", "gate_stage"]

    # The release under way has what aims at it, what has code in it, and what is in its milestone.
    coming = rows("0.4")
    assert {n: row["status"] for n, row in coming.items()} == {
        14: "at_risk",
        15: "tracked",
        18: "at_risk",
    }
    meeting = report("meeting", as_of=TODAY)
    [points] = [x["points"] for x in meeting["agenda"] if x["key"] == "keps"]
    assert (meeting["keps"], meeting["keps_at_risk"]) == (3, 2)
    assert {(x["repo"], x["number"]) for x in points} == {(DRIVER, 14), (DRIVER, 18)}

    assert list(rows("0.3", "2021-03-05")) == []
    before = rows("0.3", "2021-03-25")
    assert (before[13]["status"], before[11]["status"]) == ("waiting", "at_risk")
    with pytest.raises(NotFoundError):
        report("kep", kep=18, as_of="2021-05-20")


def test_two_projects_keep_one_number_apart(driver):
    enter("2021-04-01", Note(kep=11, release="0.3", text="Of Kubernetes"))
    enter("2021-04-01", StatusOverride(kep=11, release="0.3", status="moved", reason="Likewise"))
    own, theirs = report("kep", kep=11, as_of=TODAY), export("kep", kep=11, as_of=TODAY)
    assert own.keys() == theirs.keys()
    assert (own["title"], theirs["title"]) == ("Gated", "Gated pods")
    assert (own["entries"], own["readiness"]["status"]) == ([], "tracked")
    assert [(x["release"], x["outcome"]) for x in own["releases"]] == [
        ("0.3", "shipped"),
        ("0.2", "shipped"),
    ]
    assert hits("KEP-11") == hits("gated") == {(None, 11), (DRIVER, 11)}
    assert hits("driver#11") == set()
    week = report("weekly", since="2021-04-01", as_of="2021-04-05")
    keps = {x["number"]: (x["kep"], x["subproject_kep"]) for x in week["merged"] + week["open"]}
    assert (keps[23], keps[25], keps[30]) == ((11, 13), (None, 15), (None, None))


@pytest.mark.slow
def test_a_topic_means_the_kep_of_its_own_meeting(driver, project):
    listed = f"""\
  subprojects:
  - name: driver
    owners: ["https://raw.githubusercontent.com/{DRIVER}/main/OWNERS"]
    meetings:
    - {{description: Driver, day: Friday, time: "09:00", tz: UTC, frequency: weekly}}
- dir: sig-storage"""
    project.community.commit(
        "2020-02-01", {"sigs.yaml": SIGS_YAML.replace("- dir: sig-storage", listed)}
    )
    sync_git()
    key = report("meeting", as_of=TODAY)["meeting"]
    ours = {"sig": "node", "meeting": key, "day": "2021-07-02"}
    enter("2021-07-01", Topic(**ours, text="On KEP-11"))
    enter("2021-07-07", Topic(**ours, text="Ours", link="KEP-11", afterwards=True))
    enter(
        "2021-07-07",
        Topic(sig="node", day="2021-07-06", text="Theirs", link="KEP-11", afterwards=True),
    )
    [topic] = report("meeting", as_of="2021-07-02T08:00")["topics"]
    assert [(x["name"], x["title"]) for x in topic["subjects"]] == [("driver KEP-11", "Gated")]
    own, theirs = report("kep", kep=11, as_of=TODAY), export("kep", kep=11, as_of=TODAY)
    assert [[x["topic"] for x in each["meetings"]] for each in (own, theirs)] == [
        ["Ours"],
        ["Theirs"],
    ]


@pytest.mark.slow
def test_its_pages_link_its_own_keps_and_offer_no_entries(driver, client):
    sign_in(client, "cleo_chair")
    board = client.get(f"/sig/node/keps/?repo={DRIVER}&release=0.3")
    page = client.get(f"/keps/11/?repo={DRIVER}")
    assert f"/keps/11/?release=0.3&amp;repo={DRIVER}" in board.text
    for response in (board, page):
        assert "KEPs" in [tab.text for tab in response.context["context"].menus.tabs]
        assert "/entries/add/" not in response.text
    assert f"/keps/13/?repo={DRIVER}" in client.get(f"/items/{DRIVER}/23/").text
    results = client.get("/search/?q=KEP-11").context["results"]
    assert [x.name for x in results] == ["Kubernetes KEP-11", "driver KEP-11"]
    exported = client.get(f"/api/v1/sigs/node/keps?repo={DRIVER}&release=0.3&format=md").text
    assert f"https://github.com/{DRIVER}/issues/11" in exported
    other = client.get("/sig/node/triage/?repo=example-sigs/other").context["context"]
    assert "KEPs" not in [tab.text for tab in other.menus.tabs]


@pytest.mark.slow
def test_a_poll_fetches_only_new_versions_of_the_files_that_it_parses(project, configure):
    git = fill(project)
    git.git("config", "uploadpack.allowFilter", "true")
    configure(file=ConfigFile(repos={DRIVER: {"git": git.folder.as_uri()}}))
    sync_git()
    stored = set(models.KepChange.objects.values_list("pk", flat=True))
    git.commit("2021-06-10", kep(18, "Coming", "alpha", alpha="v0.5"), "Put off (#109)")
    git.commit("2021-06-11", dict.fromkeys(kep(14, "Only words", "alpha", alpha="")))
    sync_git()
    assert models.KepChange.objects.exclude(pk__in=stored).count() == 2
    assert rows("0.4")[18]["next_step"] == "kep.yaml has put alpha off to 0.5."
    assert (hits("only words"), list(rows("0.5"))) == (set(), [18])
    command = ["git", f"--git-dir={mirror_of(DRIVER).folder}", "cat-file", "--batch-all-objects"]
    objects = subprocess.check_output([*command, "--batch-check"], text=True)
    assert objects.count(" blob ") == models.KepChange.objects.exclude(json=None).count() == 11


@pytest.mark.slow
def test_its_keps_are_hidden_and_forgotten_with_it(driver, project, configure):
    project.load({"record": "repo", "repo": DRIVER, "private": True})
    assert (rows("0.3"), hits("KEP-11"), hits("plain")) == ({}, {(None, 11)}, set())
    configure(file=ConfigFile())
    models.Source.objects.filter(name=DRIVER).delete()
    forget(DRIVER, clock.now())
    assert not models.KepChange.objects.exists()
    assert not models.KepCitation.objects.exists()


@pytest.mark.parametrize(
    ("title", "gates"),
    [
        ("Promote the `LocalQueueDefaulting` feature to Beta", ["localqueuedefaulting"]),
        ("Document how to promote LocalQueueDefaulting", []),
        ("Graduate LocalQueueDefaultingAlwaysOn to GA", []),
    ],
)
def test_a_title_promotes_the_gate_that_it_names(title, gates):
    assert gates_promoted(title, ["localqueuedefaulting"]) == gates


@pytest.mark.slow
@needs_real_data
def test_kueues_gates_tell_what_shipped_with_no_token(project, configure, tmp_path):
    repo, clone = "kubernetes-sigs/kueue", GitRepo(tmp_path / "kueue")
    clone.commit("2020-01-01", {"README.md": "Invented"})
    clone.git("fetch", "--tags", str(DATA / "git/kueue.bundle"), "main")
    clone.git("reset", "--hard", "FETCH_HEAD")
    listed = (DATA / "gates/kueue-versioned_feature_list.yaml").read_text()
    clone.commit("2026-02-01", {"site/data/featuregates/versioned_feature_list.yaml": listed})
    configure(file=ConfigFile(repos={repo: {"git": str(clone.folder)}}))
    sync_git()

    def shipped(number):
        tries = export("kep", "all", repo=repo, kep=number, as_of="2026-03-01")["releases"]
        return {(x["stage"], x["release"]) for x in tries if x["outcome"] == "shipped"}

    assert shipped(4136) == {("alpha", "0.12"), ("beta", "0.15")}
    assert shipped(2724) >= {("alpha", "0.9"), ("beta", "0.14")}
    assert shipped(693) == {("alpha", "0.6"), ("beta", "0.9")}  # kep.yaml says 0.7 and 0.8
    assert shipped(3899) == set()
