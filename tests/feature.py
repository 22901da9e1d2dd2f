"""KEP 100, an invented feature for 1.22, and the items around it."""

from tests.gitrepo import kep_readme, kep_yaml, prr_yaml
from tests.invented import CODE, ENHANCEMENTS, WEBSITE, issue, labeled, milestoned, pull
from tests.project import export

FOLDER = "keps/sig-node/100-first"
PRR_FILE = "keps/prod-readiness/sig-node/100.yaml"
BEFORE_ENHANCEMENTS_FREEZE = "2021-05-10"
BEFORE_CODE_FREEZE = "2021-07-01"


def kep_files(stage="alpha", unanswered=(), **metadata):
    return {
        f"{FOLDER}/kep.yaml": kep_yaml(stage=stage, **metadata),
        f"{FOLDER}/README.md": kep_readme(unanswered=unanswered),
        PRR_FILE: prr_yaml(stage),
    }


def tracking_issue(*events, code=(), docs=(), number=100, labels=("sig/node",)):
    def links(repo, numbers):
        return " and ".join(f"https://github.com/{repo}/pull/{each}" for each in numbers)

    body = (
        "- [ ] Alpha\n"
        f"  - [ ] Code (`k/k`) update PR(s): {links(CODE, code)}\n"
        f"  - [ ] Docs (`k/website`) update PR(s): {links(WEBSITE, docs)}\n"
    )
    opt_in = [milestoned("2021-05-01", "v1.22"), labeled("2021-05-01", "tracked/yes")]
    return issue(
        number, "2021-04-01", *opt_in, *events, repo=ENHANCEMENTS, body=body, labels=labels
    )


def code_pull(number, *events, labels=(), created="2021-06-01", **fields):
    files = fields.pop("files", ["pkg/kubelet/first.go", "test/e2e_node/first_test.go"])
    fields = {"files": files, "changed_files": len(files), "base": "master"} | fields
    return pull(number, created, *events, labels=("sig/node", *labels), **fields)


def kep_pull(number, *events, **fields):
    files = list(kep_files())
    return code_pull(
        number, *events, created="2021-05-02", repo=ENHANCEMENTS, files=files, **fields
    )


def board_row(as_of, number=100, **options):
    rows = export("keps", release="1.22", as_of=as_of, **options)["keps"]
    return next(row for row in rows if row["number"] == number)


def states(row):
    return {check["name"]: check["state"] for check in row["checks"]}
