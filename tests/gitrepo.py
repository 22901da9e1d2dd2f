"""Real git repositories with dated commits, and the invented files that go in them."""

import os
import subprocess
from contextlib import contextmanager

from sigtrack.domain.keps.metadata import PrrPart
from tests import gitobjects
from tests.gitobjects import MASTER
from tests.invented import at


class GitRepo:
    """Commits are written directly, until a test calls `git`. From then on git makes them."""

    def __init__(self, folder):
        self.folder = folder
        self._heads = {}  # each ref's commit, and the blob of each of its files
        gitobjects.init(folder / ".git")

    def commit(self, moment, files, message="Change files"):
        """`files` maps a path to its text or bytes, or to None to delete it."""
        if not self._is_checked_out:
            self._write(MASTER, moment, files, message)
            return
        for name, content in files.items():
            if content is None:
                (self.folder / name).unlink()
            else:
                gitobjects.write(self.folder / name, _encoded(content))
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, moment=moment)

    def propose(self, number, moment, files):
        """Commit to the pull request's head, which begins at master. Master does not move."""
        ref = f"refs/pull/{number}/head"
        if not self._is_checked_out:
            self._write(ref, moment, files, "Change files")
            return
        self.git("switch", "--detach", ref if self.git("for-each-ref", ref) else "master")
        self.commit(moment, files)
        self.git("update-ref", ref, "HEAD")
        self.git("switch", "master")

    @contextmanager
    def rewound(self):
        """Put every ref back afterwards."""
        heads = dict(self._heads)
        yield
        assert not self._is_checked_out, "what git itself did cannot be taken back"
        for ref in self._heads.keys() - heads.keys():
            (self.folder / ".git" / ref).unlink()
        for ref, (commit, _) in heads.items():
            if self._heads[ref] is not heads[ref]:
                gitobjects.write(self.folder / ".git" / ref, f"{commit}\n".encode())
        self._heads = heads

    @property
    def _is_checked_out(self):
        return (self.folder / ".git" / "index").exists()

    def _write(self, ref, moment, files, message):
        store = self.folder / ".git"
        parent, blobs = self._heads.get(ref) or self._heads.get(MASTER, (None, {}))
        blobs = dict(blobs)
        for name, content in files.items():
            if content is None:
                del blobs[name]
            else:
                blobs[name] = gitobjects.write_object(store, "blob", _encoded(content))
        commit = gitobjects.write_commit(store, blobs, parent, at(moment), message)
        gitobjects.write(draft := store / f"{ref}.lock", f"{commit}\n".encode())
        draft.replace(store / ref)  # at once, since a worker may be fetching
        self._heads[ref] = commit, blobs

    def git(self, *arguments, moment="2020-01-01"):
        if not self._is_checked_out:
            self._run("reset", "--hard", moment=moment)
        return self._run(*arguments, moment=moment)

    def _run(self, *arguments, moment):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = gitobjects.NAME
            environment[f"GIT_{role}_EMAIL"] = gitobjects.EMAIL
            environment[f"GIT_{role}_DATE"] = at(moment).isoformat()
        command = ["git", "-c", "maintenance.auto=false", "-C", str(self.folder), *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, check=True)
        return result.stdout.decode().strip()


def _encoded(content):
    return content.encode() if isinstance(content, str) else content


def kep_yaml(
    release="1.22",
    stage="alpha",
    sig="node",
    status="implementable",
    extra="",
    title="An invented feature",
):
    return (
        f"title: {title}\nowning-sig: sig-{sig}\nauthors: ['@ana_author']\n"
        f"status: {status}\nstage: {stage}\nlatest-milestone: v{release}\n"
        f"milestone:\n  {stage}: v{release}\n{extra}"
    )


def prr_yaml(*stages, approver="pria_prr"):
    """Approve the stages, or alpha if none is named."""
    return "".join(f"{stage}:\n  approver: '@{approver}'\n" for stage in stages or ["alpha"])


README_SECTIONS = ("Test Plan", "Graduation Criteria", "Version Skew Strategy")
PRR_QUESTIONS = {
    PrrPart.ENABLEMENT: ("How is it switched on?", "Can it be switched off again?"),
    PrrPart.ROLLOUT: ("How can a rollout fail?", "Was a rollback tested?"),
    PrrPart.MONITORING: ("Who can tell that it is in use?", "Which metrics show its health?"),
    PrrPart.DEPENDENCIES: ("Which services does it need?",),
    PrrPart.SCALABILITY: ("Does it make new API calls?", "Does it add API types?"),
    PrrPart.TROUBLESHOOTING: ("What if etcd is down?", "How else can it fail?"),
}


def kep_readme(unanswered=(), missing=(), skew="An older kubelet ignores the field."):
    """Everything is answered but the named sections, PRR parts and PRR questions."""
    known = {*README_SECTIONS, *PRR_QUESTIONS, *(q for qs in PRR_QUESTIONS.values() for q in qs)}
    assert known >= {*unanswered, *missing}, "no such heading"

    def section(marks, title, answer):
        body = "<!-- Say something. -->" if title in unanswered or not answer else answer
        return "" if title in missing else f"{marks} {title}\n\n{body}\n\n"

    text = "# An invented feature\n\n## Design Details\n\n"
    for title, answer in zip(README_SECTIONS, ["Unit tests.", "Two users.", skew], strict=True):
        text += section("###", title, answer)
    text += "## Production Readiness Review Questionnaire\n\n"
    for part, questions in PRR_QUESTIONS.items():
        if part not in missing:
            answer = "" if part in unanswered else "An invented answer."
            text += f"### {part}\n\n" + "".join(section("######", q, answer) for q in questions)
    return text


def schedule_md(start, enhancements_freeze, code_freeze, released, release="1.22"):
    """Each argument is an ISO date. The freezes fall at 01:00 UTC."""

    def day(text):
        return f"{at(text):%A} {at(text).day} {at(text):%B %Y}"

    return (
        "## Timeline\n\n| **What** | **Who** | **When** |\n|---|---|---|\n"
        f"| Start of Release Cycle | Lead | {day(start)} |\n"
        f"| Begin Enhancements Freeze | Lead | 01:00 UTC {day(enhancements_freeze)} |\n"
        f"| Begin Code Freeze | Lead | 01:00 UTC {day(code_freeze)} |\n"
        f"| v{release}.0 released | Lead | {day(released)} |\n"
    )


GATE_PAGES = "content/en/docs/reference/command-line-tools-reference/feature-gates"
WITH_A_GATE = "feature-gates:\n- name: WarmPools\n  components: [kubelet]\n"


def gate_page(name="WarmPools", **releases):
    """Each keyword is a stage."""
    stages = "".join(
        f'  - stage: {stage} \n    defaultValue: {stage != "alpha"}\n    fromVersion: "{release}"\n'
        for stage, release in releases.items()
    )
    return {f"{GATE_PAGES}/{name}.md": f"---\ntitle: {name}\nstages:\n{stages}---\nInvented.\n"}


def gate_list(**releases):
    """Each keyword is a stage, as the code spells it."""
    specs = "".join(f'  - preRelease: {x}\n    version: "{at}"\n' for x, at in releases.items())
    return f"- name: WarmPools\n  versionedSpecs:\n{specs}"


def announcement(release, *stable, path="2021-08-04-kubernetes-release-{}.md"):
    links = "".join(f"* [A feature](https://kep.k8s.io/{number})\n" for number in stable)
    text = (
        f"---\ntitle: 'Kubernetes v{release}: Invented'\n---\nThis release consists of 9\n"
        f"enhancements. Of those, {len(stable)} have graduated to Stable.\n\n"
        f"### Graduations to stable\n\n{links}"
    )
    return {f"content/en/blog/_posts/{path.format(release)}": text}
