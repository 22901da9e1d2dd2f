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
SIGS = ["node", "scheduling", "storage", "api-machinery", "auth", "network", "apps", "cli", "all"]


@pytest.fixture(scope="module", autouse=True)
def _bundles(installed, tmp_path_factory):
    bundles = {"release": "sig-release"} | {x: x for x in ("enhancements", "community", "website")}
    values = {f"{key}_git": str(DATA / "git" / f"{name}.bundle") for key, name in bundles.items()}
    values["data_dir"] = tmp_path_factory.mktemp("data")
    values["file"] = {"repos": {"kubernetes-sigs/kueue": {"sigs": ["scheduling"]}}}
    with installed(Config.model_validate(dict(settings.SIGTRACK) | values), NOW):
        sync_git()
        yield


def test_from_the_bundles_alone(crawl):
    visit_at_random(crawl, SIGS, datetime(2021, 5, 1, tzinfo=UTC), NOW, visits=6)
    crawl.assert_consistent(
        {"count": 100, "link": 10, "export": 60, "approvers": 20, "outcomes": 20}
    )


def test_with_kueue(crawl):
    archives.load(DATA / "github" / "kueue.jsonl.gz", NOW)
    visit_at_random(crawl, ["scheduling"], datetime(2023, 1, 1, tzinfo=UTC), NOW, visits=4)
    crawl.assert_consistent({"count": 100, "link": 80, "export": 80, "turns": 50, "people": 20})
