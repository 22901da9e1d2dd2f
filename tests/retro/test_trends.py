import re
from html import unescape
from pathlib import Path

import pytest
from django.conf import settings

from sigtrack.domain import entries
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.rates import Outcomes, trend
from tests.gitrepo import gate_page, kep_yaml
from tests.invented import event, pull
from tests.project import enter, export, numbers, sync_git
from tests.retro.agreement import disagreements
from tests.retro.cycle import RELEASES, schedule_more, write_kep

AFTER = "2022-09-01"


@pytest.fixture
def cycles(project):
    schedule_more(project)
    return project


def decide(release, outcome, kep=812):
    sync_git()
    enter(AFTER, entries.OutcomeCorrection(kep=kep, release=release, outcome=outcome, reason="So"))


def rows(sig="node", **options):
    sync_git()
    return {row["release"]: row for row in export("trends", sig, **options)["rows"]}


def test_a_kep_that_slips_and_changes_hands_is_carried_over_everywhere(cycles):
    write_kep(cycles)
    write_kep(cycles, "2021-09-01", release="1.23", sig="storage")
    assert rows("storage")["1.23"]["carried_over"] == 1
    for sig in ("node", "storage", "all"):
        assert list(disagreements(export, sig, RELEASES, [2021])) == []


@pytest.mark.parametrize(
    ("tries", "since"),
    [
        ([("beta", "shipped"), ("beta", "missed")], [("1.22", True)]),
        ([("beta", "unknown"), ("beta", "unknown")], [("1.22", False)]),
        ([("beta", "unknown"), ("beta", "shipped")], []),
        ([("beta", "unknown"), ("alpha", "unknown")], []),
        ([("beta", "shipped"), ("alpha", "shipped")], []),
        ([("beta", "shipped"), ("stable", "missed")], [("1.22", True)]),
        ([("beta", "shipped"), ("stable", "unknown")], []),
    ],
)
def test_the_stage_goes_by_the_retros(cycles, tries, since):
    for moment, release, (stage, outcome) in zip(
        ("2021-05-01", "2021-09-01"), RELEASES, tries, strict=False
    ):
        write_kep(cycles, moment, release=release, stage=stage)
        decide(release, outcome)
    stuck = export("trends", release="1.25")["stuck_in_beta"]
    assert [(kep["beta_since"], kep["is_confirmed"]) for kep in stuck] == since


def test_each_figure_opens_a_list_of_that_length(cycles, client):
    cycles.enhancements.commit("2021-05-01", {"keps/sig-node/7-k/kep.yaml": kep_yaml()})
    write_kep(cycles, "2021-05-02")
    write_kep(cycles, "2021-09-01", release="1.23")
    cycles.load(pull(1, "2021-06-01", event("2021-06-03", "merged")), pull(2, "2021-06-02"))
    sync_git()
    page = client.get("/sig/node/trends/?release=1.23").content.decode()
    links = re.findall(r'href="([^"]*list=[^"]*)"\s*>(\d+)</a>', page)
    assert len(links) == 17
    for url, figure in links:
        assert client.get(unescape(url)).content.count(b"<tr data-row") == int(figure), url


def test_a_release_under_way_has_no_rate(cycles):
    write_kep(cycles, "2021-05-01")
    write_kep(cycles, "2021-06-01", release="1.23")
    during, after = (rows(as_of=day)["1.22"] for day in ("2021-07-01", "2021-08-20"))
    assert (during["missed"], during["shipped_rate"], after["shipped_rate"]) == (1, None, 0)


def test_a_release_after_the_website_ends_has_no_rate(cycles, client):
    write_kep(cycles)
    write_kep(cycles, "2021-09-01", release="1.23", stage="beta")
    cycles.website.commit("2021-09-01", gate_page(alpha="1.22"))
    decide("1.22", "shipped")
    decide("1.23", "missed")
    found = rows(release="1.23")
    assert [(x["shipped_rate"], x["is_past_the_sources"]) for x in found.values()] == [
        (100, False),
        (None, True),
    ]
    report = export("trends", release="1.23")
    assert report["trend"]["text"].startswith("100% shipped in 1.22 (1 of 1 known outcome).")
    for kind in ("md", "csv", "html"):
        text = client.get(f"/api/v1/sigs/node/trends?release=1.23&format={kind}").content.decode()
        assert report["trend"]["text"] in text
        assert report["source_ends"][-1] in text


def test_the_keps_end_only_once_a_whole_cycle_passes_without_an_edit(cycles):
    write_kep(cycles)
    sync_git()
    assert [export("trends", as_of=day)["source_ends"] for day in ("2021-08-20", AFTER)] == [
        [],
        ["The KEPs that were read end on 1 May 2021."],
    ]


def test_a_finished_kep_is_not_stuck_though_no_retro_has_it_as_stable(cycles):
    write_kep(cycles, stage="beta")
    sync_git()
    assert numbers(export("trends", release="1.25")["stuck_in_beta"]) == [812]
    write_kep(cycles, "2022-08-01", stage="stable", status="implemented")
    sync_git()
    assert export("trends", release="1.25")["stuck_in_beta"] == []


@pytest.mark.parametrize(
    ("before", "after", "direction"),
    [
        ((10, 20, 0), (25, 5, 0), "better"),
        ((25, 5, 1), (10, 20, 1), "worse"),
        ((5, 4, 0), (7, 2, 0), "no_clear_change"),  # chance
        ((10, 20, 15), (25, 5, 15), "no_clear_change"),  # the unknown could close the gap
        ((0, 4, 0), (30, 0, 0), "too_little_to_tell"),
        ((0, 0, 0), (0, 0, 0), "too_little_to_tell"),
    ],
)
def test_a_change_is_claimed_only_beyond_chance_and_the_unknown(before, after, direction):
    releases = {Release(1, 22): Outcomes(*before), Release(1, 23): Outcomes(*after)}
    assert trend(releases).direction == direction


def luminance(colour):
    digits = colour if len(colour) == 6 else "".join(2 * each for each in colour)
    channels = (int(digits[at : at + 2], 16) / 255 for at in (0, 2, 4))
    linear = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in channels)
    return sum(x * weight for x, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_each_part_of_a_bar_has_a_contrast_of_three(scheme):
    folder = Path(settings.STATICFILES_DIRS[0], "css")
    fills = re.findall(r"\.bar \.\w+ { fill: var\((\S+)\); }", (folder / "retro.css").read_text())
    colours = (folder / "base.css").read_text()

    def of(name):
        return luminance(re.findall(rf"{name}: #(\w+);", colours)[scheme]) + 0.05

    assert len(fills) == 4
    for fill in fills:
        for ground in ("--surface", "--page"):
            assert max(of(fill) / of(ground), of(ground) / of(fill)) >= 3
