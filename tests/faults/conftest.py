from contextlib import ExitStack

import pytest

from tests.faults.deployment import Deployment
from tests.faults.world import World
from tests.servers import wait_until


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    """One site serves all the faults, since starting it takes longer than most of them."""
    folder = tmp_path_factory.mktemp("faults")
    world = World(folder / "remotes")
    with ExitStack() as stack:
        stack.enter_context(world.hub)
        yield Deployment(folder, world, stack)


@pytest.fixture
def site(running_site, db, configure):
    configure(**running_site.world.remotes, repos=running_site.variables["SIGTRACK_REPOS"])
    wait_until(running_site.has_caught_up, seconds=60)
    yield running_site
    running_site.world.hub.before_request = None
    running_site.world.hub.heal()


@pytest.fixture
def world(site):
    return site.world


@pytest.fixture
def hub(world):
    return world.hub
