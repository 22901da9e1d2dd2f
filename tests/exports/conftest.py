import pytest

from tests.gitrepo import kep_yaml
from tests.invented import event, issue, milestoned, pull
from tests.project import sync_git


@pytest.fixture
def week(project):
    """Three pull requests were open; one came, one was closed and one merged."""
    project.enhancements.commit("2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml()})
    sync_git()
    project.load(
        pull(1, "2021-05-01", milestoned("2021-05-02", "v1.22"), title="KEP-100: the code"),
        pull(2, "2021-05-01", event("2021-06-10", "closed")),
        pull(3, "2021-05-01", event("2021-06-10", "merged")),
        pull(4, "2021-06-10"),
        issue(5, "2021-06-10"),
    )
