"""The pages agree on Kubernetes' own git history, and with Kueue's threads added."""

from datetime import UTC, datetime

import pytest
from django.conf import settings

from sigtrack.config import Config
from sigtrack.sync import archives
from tests.consistency.visits import visit_at_random
from tests.project import sync_git
from tests.shared_data import DATA, needs_real_data

pytestmark = [needs_real_data, pytest.mark.slow]

NOW = datetime(2025, 12, 19, tzinfo=UTC)
KUEUE = "kubernetes-sigs/kueue"
SIGS = ["node", "scheduling", "storage", "api-machinery", "auth", "network", "apps", "cli", "all"]


@pytest.fixture(scope="module", autouse=True)
def _bundles(installed, tmp_path_factory):
    bundles = {"release": "sig-release"} | {x: x for x in ("enhancements", "community", "website")}
    values = {f"{key}_git": str(DATA / "git" / f"{name}.bundle") for key, name in bundles.items()}
    values["data_dir"] = tmp_path_factory.mktemp("data")
    kueue = {"sigs": ["scheduling"], "git": str(DATA / "git" / "kueue.bundle")}
    values["file"] = {"repos": {KUEUE: kueue}}
    with installed(Config.model_validate(dict(settings.SIGTRACK) | values), NOW):
        sync_git()
        yield


def test_from_the_bundles_alone(crawl):
    visit_at_random(crawl, SIGS, datetime(2021, 5, 1, tzinfo=UTC), NOW, visits=6)
    crawl.assert_consistent(
        {"count": 100, "link": 10, "export": 60, "approvers": 20, "outcomes": 20}
    )


def test_kueue_from_its_git_alone(crawl):
    visit_at_random(crawl, ["scheduling"], datetime(2023, 1, 1, tzinfo=UTC), NOW, 2, KUEUE)
    crawl.assert_consistent({"count": 5, "link": 4, "export": 6, "releases": 2})


@pytest.fixture(scope="module")
def _threads():
    archives.load(DATA / "github" / "kueue.jsonl.gz", NOW)


@pytest.mark.usefixtures("_threads")
def test_kueues_own_pages(crawl):
    visit_at_random(crawl, ["scheduling"], datetime(2024, 1, 1, tzinfo=UTC), NOW, 4, KUEUE)
    crawl.assert_consistent(
        {
            "count": 60,
            "link": 40,
            "export": 40,
            "releases": 20,
            "plan": 4,
            "kep_rows": 4,
            "backports": 4,
        }
    )


@pytest.mark.usefixtures("_threads")
def test_with_kueue(crawl):
    visit_at_random(crawl, ["scheduling"], datetime(2023, 1, 1, tzinfo=UTC), NOW, visits=4)
    crawl.assert_consistent({"count": 100, "link": 80, "export": 80, "turns": 50, "people": 20})
