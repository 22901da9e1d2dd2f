"""Builders for KEP 812's part in the invented 1.22 cycle."""

import json

from tests.gitrepo import kep_yaml, schedule_md
from tests.invented import ENHANCEMENTS, issue, labeled, milestoned

KEP_PATH = "keps/sig-node/812-warm-pools/kep.yaml"
RELEASES = ["1.22", "1.23", "1.24"]


def schedule_more(project):
    days = {
        "1.23": ("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07"),
        "1.24": ("2022-01-10", "2022-02-04", "2022-03-30", "2022-05-03"),
    }
    files = {f"releases/release-{x}/README.md": schedule_md(*days[x], x) for x in days}
    project.release.commit("2021-08-15", files)


def write_kep(project, moment="2021-05-01", **fields):
    project.enhancements.commit(moment, {KEP_PATH: kep_yaml(**fields)})


def track(project, *events, label="tracked/yes", milestone="v1.22", joined="2021-05-02"):
    """A later issue shows that the archive reaches past the release."""
    opting_in = milestoned(joined, milestone), labeled(joined, label)
    project.load(
        issue(812, "2021-03-01", *opting_in, *events, repo=ENHANCEMENTS),
        issue(999, "2023-01-01", repo=ENHANCEMENTS),
    )


def write_release_note(project):
    link = {"url": "https://github.com/kubernetes/enhancements/issues/812", "type": "KEP"}
    note = {
        "text": "Added warm pools, behind a feature gate.",
        "pr_number": 71,
        "pr_url": "https://github.com/kubernetes/kubernetes/pull/71",
        "documentation": [link],
    }
    path = "releases/release-1.22/release-notes/release-notes-draft.json"
    project.release.commit("2021-07-20", {path: json.dumps({"71": note})})


def write_exception(project, status, moment="2021-08-20", kep=812, requested="2021-07-10"):
    text = (
        f"codeFreeze:\n- name: Warm pools\n  issue: {kep}\n  date_requested: {requested}\n"
        f"  date_reviewed: 2021-07-12\n  status: {status}\n"
    )
    project.release.commit(moment, {"releases/release-1.22/exceptions.yaml": text})
