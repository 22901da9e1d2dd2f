import pytest

from tests.commands.in_process import DATABASE, InProcess
from tests.commands.installation import Installation


@pytest.fixture
def sigtrack(tmp_path):
    return Installation(tmp_path / "data")


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, django_db_blocker):
    first = InProcess(tmp_path_factory.mktemp("migrated"))
    with django_db_blocker.unblock():
        assert first.run("migrate").returncode == 0
    return first.folder / DATABASE


@pytest.fixture
def install(tmp_path, migrated, django_db_blocker):
    """Give a maker of empty installations, whose commands run in the test's own process."""
    with django_db_blocker.unblock():
        yield lambda name: InProcess(tmp_path / name, migrated)


@pytest.fixture
def site(install):
    return install("data")
