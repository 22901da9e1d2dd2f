"""What a person's page says of sources that have not been read."""

from tests.feature import code_pull, kep_files, kep_pull
from tests.invented import event
from tests.project import export, sync_git

PAGE = {"path": "/people/nia_newcomer/", "as_of": "2021-06-05"}


def test_prr_reviews_are_unknown_until_the_keps_pull_requests_are_read(project, read):
    project.load(code_pull(1, event("2021-06-20", "merged")))
    sync_git()
    assert "Production readiness reviews are unknown" in read(**PAGE)

    project.load(kep_pull(500, event("2021-06-20", "merged")))
    assert "Production readiness reviews" not in read(**PAGE)


def test_their_keps_are_unknown_until_a_kep_is_read(project, read):
    project.load(code_pull(1, event("2021-06-20", "merged")))
    sync_git()
    assert "KEPs in 1.22 unknown" in read(**PAGE)

    project.enhancements.commit("2021-05-01", kep_files())
    sync_git()
    report = export("person", person="nia_newcomer", as_of="2021-06-05")
    assert (report["keps_are_read"], report["keps"]) == (True, [])
