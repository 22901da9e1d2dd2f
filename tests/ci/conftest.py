import pytest

from sigtrack.sync.runner import run_step
from sigtrack.sync.sources import register
from tests.faketestgrid import FakeTestGrid, tab
from tests.invented import at
from tests.project import sync_git

OURS, BLOCKING = "sig-node-kubelet", "sig-release-master-blocking"


@pytest.fixture
def grid(project, configure):
    with FakeTestGrid() as grid:
        configure(testgrid_url=grid.url, testgrid_api_url=grid.url)
        grid.groups = {OURS: "sig-node", "sig-node-presubmits": "sig-node", "sig-apps": None}
        grid.summaries = {OURS: {"node-green": tab()}, BLOCKING: {"gce-default": tab()}}
        sync_git()
        yield grid


def poll(moment="2021-06-30"):
    register("testgrid", at(moment))
    while run_step("testgrid", at(moment)):
        pass
