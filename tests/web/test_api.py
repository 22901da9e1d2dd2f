import re
from html import unescape

import pytest
from django.core.management import call_command

from sigtrack.catalog import REPORTS
from sigtrack.exports.formats import FORMATS
from tests.gitrepo import kep_yaml
from tests.invented import issue, pull
from tests.project import options_for, sync_git

API = "/api/v1/sigs/node"
FILTERS = {"as_of": "2021-06-15", "q": "is:pr"}

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _filled(module_project):
    module_project.enhancements.commit(
        "2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml()}
    )
    sync_git()
    module_project.load(pull(1, "2021-06-01"), issue(2, "2021-06-01"))


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_api_gives_the_bytes_that_the_command_writes(client, tmp_path, slash):
    call_command("export", "triage", output=tmp_path / "out", **FILTERS)
    response = client.get(f"{API}/triage{slash}", FILTERS)
    assert response.content == (tmp_path / "out").read_bytes()
    assert response.json()["issues"] == []
    assert "Content-Disposition" not in response


@pytest.mark.parametrize("extension", FORMATS)
def test_a_format_is_a_download_with_a_safe_name(client, extension):
    response = client.get(f"{API}/triage", FILTERS | {"format": extension, "kep": '"/\r\n'})
    assert response["Content-Type"] == FORMATS[extension].content_type
    name = f"node-triage-2021-06-15.{FORMATS[extension].extension}"
    assert response["Content-Disposition"] == f'attachment; filename="{name}"'


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("node/triage?format=pdf", 400, "Choose from json"),
        ("node/triage/?as_of=soon", 400, "not a time"),
        ("node/kep", 400, "needs a KEP"),
        ("node/nothing", 404, "Choose from meeting"),
        ("nod/triage", 404, "Did you mean node"),
    ],
)
def test_a_mistake_is_explained_in_json(client, path, status, words):
    response = client.get(f"/api/v1/sigs/{path}")
    assert (response.status_code, words in response.json()["detail"]) == (status, True)


def test_the_api_only_reads(client):
    assert client.head(f"{API}/triage").status_code == 200
    assert client.post(f"{API}/triage").status_code == 405


def test_openapi_describes_each_reports_own_keys(client):
    response = client.get("/api/v1/openapi.json")
    paths, schemas = response.json()["paths"], response.json()["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) <= set(schemas)
    assert schemas["Ref"]["required"] == ["repo", "number"]
    for name in REPORTS:
        own = {"item": "items/{owner}/{repo}/{number}", "search": "search"}
        content = paths[f"/api/v1/{own.get(name, f'sigs/{{sig}}/{name}')}"]["get"]["responses"][
            "200"
        ]["content"]
        choices = (listed := content["application/json"]["schema"]).get("anyOf", [listed])
        for choice, repo in zip(choices, ("", "example-sigs/driver"), strict=False):
            schema = schemas[choice["$ref"].rpartition("/")[2]]
            asked = options_for(name, repo=repo)
            report = client.get(f"{API}/{name}", asked).json()
            assert set(schema["required"]) <= set(report) <= set(schema["properties"])


@pytest.mark.parametrize("path", ["docs", "openapi.json", "sigs/node/triage?format=csv"])
def test_a_private_site_keeps_its_api_private(client, configure, path):
    configure(private=True)
    assert client.get(f"/api/v1/{path}").status_code == 403


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ("/sig/node/triage/?q=is:pr", "q=is:pr"),
        ("/sig/node/keps/?person=ana_author", "person=ana_author"),
        ("/keps/100/", "kep=100"),
        ("/people/ana_author/", "person=ana_author"),
    ],
)
def test_a_pages_downloads_keep_its_filters(client, page, kept):
    links = re.findall(r'href="(/api/v1/sigs/[^"]+)"', client.get(page).text)
    assert len(links) == len(FORMATS)
    for link in map(unescape, links):
        assert (kept in link, client.get(link).status_code) == (True, 200)
