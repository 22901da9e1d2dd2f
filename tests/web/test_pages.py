import csv
import gzip
import re
from html import escape, unescape
from io import StringIO

import pytest
from plotly.graph_objects import Figure

from sigtrack import clock
from sigtrack.catalog import REPORTS, build_report, write_report
from sigtrack.domain.entries import Note, Topic
from sigtrack.exports.formats import FORMATS
from sigtrack.web.urls import urlpatterns
from tests.feature import code_pull, kep_files, tracking_issue
from tests.gitrepo import WITH_A_GATE, gate_page, kep_yaml, schedule_md
from tests.invented import CODE, at, event, issue, milestoned, pull
from tests.project import SIGS_YAML, enter, export, job_fails, options_for, sync_git
from tests.sampling import cases

HOSTILE = "<script>alert(1)</script>"
SCHEDULE_1_21 = schedule_md("2021-01-11", "2021-02-09", "2021-03-09", "2021-04-08", "1.21")
# A new page of a SIG is tested as soon as it has a route.
SIG_PAGES = [
    f"/{each.pattern}".replace("<sig>", "node")
    for each in urlpatterns
    if re.fullmatch(r"sig/<sig>/([\w-]+/)?", str(each.pattern))
]
PAGES = [
    *SIG_PAGES,
    "/keps/100/",
    "/people/ana_author/",
    "/sigs/",
    f"/items/{CODE}/1/",
    "/status/",
]


@pytest.fixture
def filled(project):
    fill(project)


def fill(project):
    text = kep_yaml().replace("An invented feature", HOSTILE)
    project.enhancements.commit("2021-05-01", {"keps/sig-node/100-first/kep.yaml": text})
    sync_git()
    in_milestone = milestoned("2021-06-02", "v1.22")
    project.load(
        pull(1, "2021-06-01", in_milestone, title=f"KEP-100 {HOSTILE}"),
        pull(2, "2021-06-01", in_milestone, event("2021-06-20", "merged")),
        issue(3, "2021-06-25"),
    )


def make_hostile(project):
    """Put the text wherever a page takes its words from."""
    fill(project)
    project.community.commit(
        "2021-01-01",
        {
            "sigs.yaml": SIGS_YAML.replace(
                "Node", f"{HOSTILE}\n  subprojects: [{{name: '{HOSTILE}'}}]"
            )
        },
    )
    files = {
        "keps/sig-node/7-faulty/kep.yaml": f"stage: {HOSTILE}",
        "keps/sig-node/8-stuck/kep.yaml": kep_yaml(
            "1.15", "beta", title=HOSTILE, extra=WITH_A_GATE
        ),
    }
    project.release.commit("2021-01-01", {"releases/release-1.21/README.md": SCHEDULE_1_21})
    project.website.commit("2021-06-01", gate_page(alpha="1.14", beta="1.16"))
    project.enhancements.commit("2021-05-02", files)
    sync_git()
    labels = ("sig/node", "kind/api-change", "release-blocker")
    in_milestone = milestoned("2021-06-02", "v1.22")
    project.load(pull(4, "2021-06-01", in_milestone, labels=labels, title=HOSTILE))
    job_fails(HOSTILE, at("2021-07-01"))
    enter("2021-06-02", Note(kep=100, release="1.22", text=HOSTILE))
    enter("2021-06-02", Topic(sig="node", day="2021-06-29", text=HOSTILE))


@pytest.mark.django_db
class TestEveryPage:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def _hostile(shared_project):
        make_hostile(shared_project)

    @pytest.mark.parametrize("path", PAGES)
    def test_text_from_outside_shows_as_text(self, client, path):
        response = client.get(path, {"as_of": "2021-07-01"}, follow=True)
        assert HOSTILE not in response.text
        is_only_logins = path.endswith("/reviewers/")
        assert is_only_logins or escape(HOSTILE) in response.text.partition("<main")[2]
        assert "default-src 'self'" in response["Content-Security-Policy"]

    @pytest.mark.parametrize("name", REPORTS)
    def test_a_finished_report_makes_no_query(self, name, django_assert_num_queries):
        options = options_for(name, as_of="2021-07-01")
        report = build_report(name, "node", options, clock.now())
        with django_assert_num_queries(0):
            assert all(write_report(report, each) for each in FORMATS.values())

    @pytest.mark.parametrize(
        "name",
        cases(
            [name for name, kind in REPORTS.items() if kind.template], everyday=["triage", "keps"]
        ),
    )
    def test_each_list_opens_alone_and_exports_its_own_rows(self, client, name):
        options = {"as_of": "2021-07-01"}
        for table in build_report(name, "node", options, clock.now()).tables():
            page = client.get(f"/sig/node/{REPORTS[name].path}", options | {"list": table.key})
            link = re.search(r'href="([^"]*format=csv[^"]*)"', page.text)[1]
            rows = csv.DictReader(StringIO(client.get(unescape(link)).content.decode("utf-8-sig")))
            assert f"list={table.key}" in link
            assert [x["Section"] for x in rows if x["Section"] and not x.get("Note")] == [
                table.title
            ] * table.total


@pytest.mark.parametrize(
    "path",
    [path for path in SIG_PAGES if not path.endswith(("reports/", "slack/", "entries/", "notes/"))],
)
def test_with_no_data_a_page_says_what_to_do(project, read, path):
    assert "sigtrack sync" in read(path)


def test_a_past_date_is_marked_and_shows_nothing_later(filled, read):
    text = read("/sig/node/triage/", as_of="2021-06-10")
    assert "As of 10 Jun 2021, 23:59 UTC" in text
    assert ("#2" in text, "#3" in text) == (True, False)


def test_past_the_newest_release_that_one_shows(filled, read):
    assert "KEPs 1.22" in read("/sig/node/keps/")


def test_a_long_lane_is_cut_and_opens_whole(project, client):
    project.load(*(pull(number, "2021-06-01") for number in range(1, 31)))
    assert "Show all 30" in client.get("/sig/node/triage/").text
    whole = client.get("/sig/node/triage/", {"list": "pr-waiting_on_reviewer"})
    assert whole.text.count("<tr data-row") == 30


@pytest.mark.parametrize(
    "path",
    cases(
        [
            "/sig/node/triage/?list=open",
            "/sig/node/api-review/?list=not_requested",
            "/sig/node/?list=api-review",
            "/sig/node/keps/?list=without-kep&as_of=2021-07-01",
        ],
        everyday=["/sig/node/triage/?list=open"],
    ),
)
def test_a_list_of_hundreds_comes_in_pages_that_hold_each_item_once(project, client, path):
    sync_git()
    labels = ("sig/node", "kind/api-change", "kind/feature")
    project.load(*(pull(number, "2021-06-01", labels=labels) for number in range(1, 206)))
    pages = [client.get(f"{path}&page={number}").text for number in (1, 2, 3, 99)]
    shown = [re.findall(r">#(\d+)</a>", text) for text in pages]
    assert sorted(map(int, shown[0] + shown[1] + shown[2])) == list(range(1, 206))
    assert shown[3] == shown[2]
    assert "101 to 200 of 205" in " ".join(pages[1].split())
    assert ['rel="next"' in text for text in pages] == [True, True, False, False]


def test_a_week_after_the_last_that_was_read_is_unknown_and_not_zero(filled, read, client):
    def says(as_of):
        notes = client.get("/api/v1/sigs/node/weekly", {"as_of": as_of, "format": "md"}).text
        pages = [read(path, as_of=as_of) for path in ("/sig/node/", "/sig/node/triage/")]
        return [re.search(r"(\w+) merged", text)[1] for text in pages], "[unknown]" in notes

    assert says("2021-06-27") == (["0", "0"], False)
    assert says("2021-07-20") == (["unknown", "unknown"], True)
    assert "0 release blockers as far as is known" in read("/sig/node/", as_of="2021-06-27")
    assert "Closed unmerged" in read("/sig/node/", as_of="2021-07-20").partition("Unknown:")[2]


@pytest.mark.parametrize("name", ["triage", "weekly", "burndown", "schedule", "keps", "retro"])
def test_the_api_gives_the_export(filled, client, name):
    served = client.get(f"/api/v1/sigs/sig-node/{name}", {"as_of": "2021-07-01"}).json()
    assert served == export(name, as_of="2021-07-01")


def test_the_chart_is_a_plotly_figure_of_the_exported_points(filled, client):
    chart = client.get("/sig/node/burndown/").context["chart"]
    line = next(trace for trace in Figure(chart).data if trace.name == "Remaining")
    assert list(line.y) == [point["prs"] for point in export("burndown")["points"]]


def test_a_chart_of_small_counts_has_ticks_at_whole_numbers(filled, client):
    axis = Figure(client.get("/sig/node/burndown/").context["chart"]).layout.yaxis
    assert (axis.dtick, axis.range) == (1, (0, 3))


def test_plotly_is_served_compressed_and_only_to_charts(filled, client):
    pages = [client.get(f"/sig/node/{name}/").text for name in ("triage", "burndown")]
    assert ["plotly" in page for page in pages] == [False, True]
    script = client.get("/static/plotly-1.min.js", headers={"accept-encoding": "gzip"})
    assert b"plotly.js" in gzip.decompress(script.content)[:200]
    assert "immutable" in script["Cache-Control"]


def test_a_broken_file_shows_on_the_status_page(project, read):
    project.enhancements.commit("2021-05-01", {"keps/sig-node/7-broken/kep.yaml": "just prose"})
    sync_git()
    assert "keps/sig-node/7-broken/kep.yaml" in read("/status/")


@pytest.mark.parametrize(
    ("path", "query", "status", "cause"),
    [
        ("/sig/nod/triage/", {}, 404, "Did you mean node?"),
        ("/sig/node/triage/", {"as_of": "yesterday"}, 400, "is not a time"),
        ("/sig/node/retro/", {"release": "next"}, 400, "is not a release"),
        ("/sig/node/burndown/", {"series": "bugs"}, 400, "issues"),
        ("/keps/999/", {}, 404, "No KEP 999"),
        ("/keps/99999999999999999999/", {}, 404, "no page at this address"),
        ("/api/v1/sigs/node/nothing", {}, 404, "There is no report"),
    ],
)
def test_bad_input_is_named(filled, read, path, query, status, cause):
    assert cause in read(path, status, **query)


def test_a_list_splits_evenly_into_shares_that_hold_each_item_once(project, client):
    project.load(*(pull(number, "2021-06-01") for number in range(1, 30, 3)))
    query = {"list": "pr-waiting_on_reviewer"}
    shares = client.get("/sig/node/triage/", query | {"split": 3}).context["shares"]
    pages = [client.get("/sig/node/triage/", query | {"q": share.filter}) for share in shares]
    assert [[row.number for row in page.context["table"].rows] for page in pages] == [
        [1, 4, 7],
        [10, 13, 16],
        [19, 22, 25, 28],
    ]


def test_another_sig_is_a_click_away_on_the_same_page(filled, client):
    assert 'href="/sig/storage/queues/"' in client.get("/sig/node/queues/").text


def test_the_largest_number_has_a_page_and_a_link(project, client):
    project.load(pull(2**31 - 1, "2021-06-01"))
    path = f"/items/{CODE}/{2**31 - 1}/"
    assert path in client.get("/sig/node/triage/").text
    assert client.get(path).status_code == 200


def test_a_next_step_links_the_pull_request_that_it_names(project, client):
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    project.load(tracking_issue(code=[1]), code_pull(1))
    board = client.get("/sig/node/keps/", {"as_of": "2021-07-01"}).text
    assert f'to review <a href="https://github.com/{CODE}/issues/1">#1</a>.' in board
