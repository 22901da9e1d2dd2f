"""What the release team and the wranglers paste."""

import re

import pytest
from django.utils.html import strip_tags

from sigtrack import clock
from sigtrack.catalog import build_report
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import ExceptionEntry, StatusOverride
from sigtrack.domain.errors import InputError
from sigtrack.exports import comments, wrangling
from sigtrack.sources.formats.settings_toml import parse_settings
from tests.feature import code_pull, kep_files, tracking_issue
from tests.gitrepo import kep_yaml
from tests.invented import CODE
from tests.project import enter, sync_git

REMOVAL = "/remove-label tracked/yes\n/label tracked/no\n/milestone clear"


@pytest.fixture(autouse=True)
def _merged(project):
    project.enhancements.commit("2021-05-01", kep_files(title='"x\\n/close @everyone"'))


def board(as_of, **options):
    sync_git()
    return build_report("keps", "node", {"release": "1.22", "as_of": as_of, **options}, clock.now())


def drafted(as_of):
    row = board(as_of).keps[0]
    return comments.comment(row, comments.freeze_at_hand(row, None))


def commands(text):
    return [line for line in text.splitlines() if line.startswith("/")]


def test_a_ready_kep_is_ticked_and_labelled(project):
    project.load(tracking_issue())
    text = drafted("2021-05-10")
    assert text.startswith("Hello @ana_author.")
    assert set(re.findall(r"^- \[(.)\]", text, re.MULTILINE)) == {"x"}
    assert text.endswith("**Tracked for enhancements freeze**. Thank you!\n\n/label tracked/yes")


@pytest.mark.parametrize("as_of", ["2021-05-10", "2021-07-05"])
def test_an_unknown_check_is_never_ticked_and_brings_no_command(as_of):
    text = drafted(as_of)
    assert "We could not check this" in text
    assert "Not confirmed yet" in text
    assert commands(text) == []


def test_code_is_at_risk_and_then_removed_unless_an_exception_is_open(project):
    project.load(tracking_issue(code=[7]), code_pull(7))
    before, after = drafted("2021-07-05"), drafted("2021-07-10")
    assert f"Waiting for a reviewer to review https://github.com/{CODE}/issues/7." in before
    assert ("At risk for code freeze" in before, REMOVAL in before) == (True, False)
    assert after.endswith(REMOVAL)

    asked = {"kep": 100, "release": "1.22", "freeze": "code", "until": "2021-07-14"}
    enter("2021-07-09", ExceptionEntry(**asked, status="pending"))
    assert ("Exception pending" in drafted("2021-07-10"), REMOVAL in drafted("2021-07-10")) == (
        True,
        False,
    )
    enter("2021-07-11", ExceptionEntry(**asked, status="approved"))
    assert "**14 Jul 2021 AoE (15 Jul, 12:00 UTC)**" in drafted("2021-07-12")
    assert "exception approved, until 14 Jul 2021 AoE." in wrangling.status_lines(
        board("2021-07-12")
    )
    assert drafted("2021-07-16").endswith(REMOVAL)


def test_an_override_and_an_earlier_exception_decide_what_is_said(project):
    project.load(tracking_issue(code=[7]), code_pull(7))
    about = {"kep": 100, "release": "1.22"}
    enter("2021-05-02", StatusOverride(**about, status="at_risk", reason="The design is open."))
    assert commands(drafted("2021-05-10")) == []
    enter("2021-05-15", ExceptionEntry(**about, freeze="enhancements", status="approved"))
    assert "stands for code freeze" in drafted("2021-06-20")


def test_a_team_can_replace_the_words_and_a_title_stays_text(configure):
    configure(file={"comments": {"not_ready": "$title in $release costs $$0"}})
    assert drafted("2021-05-10") == "x /close @\N{WORD JOINER}everyone in 1.22 costs $0"


@pytest.mark.parametrize(("text", "said"), [("$ownrs", "none of: owners"), ("5 $ each", r"\$\$")])
def test_a_faulty_template_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        parse_settings(f'[comments]\nready = "{text}"'.encode(), ConfigFile, "x.toml")


def test_pasted_texts_link_each_kep_and_own_up_to_a_filter(project):
    project.enhancements.commit(
        "2021-05-02", {"keps/sig-node/2-x/kep.yaml": kep_yaml(stage="beta")}
    )
    report = board("2021-05-10", stage="alpha")
    heading, line = wrangling.status_lines(report).splitlines()
    assert heading.endswith("filtered to stage alpha (1 of 2)")
    assert line.endswith(" https://github.com/kubernetes/enhancements/issues/100")
    assert "(1 of 2): 1 of these in the release" in wrangling.weekly_metrics(report)


def test_the_board_sorts_groups_and_keeps_every_chip(project, client, read):
    project.enhancements.commit(
        "2021-05-02", {"keps/sig-node/20-x/kep.yaml": kep_yaml(title="Zed")}
    )
    sync_git()

    def page(**options):
        html = client.get("/sig/node/keps/", {"as_of": "2021-05-10", **options}).text
        return " ".join(strip_tags(html).split()).partition("Ready to paste")[0]

    for sort, is_zed_first in (("kep", True), ("-kep", False), ("title", False), ("-title", True)):
        assert (page(sort=sort).index("Zed") < page(sort=sort).index("/close")) is is_zed_first
    assert "No wrangler 2" in page(group="wrangler")
    assert "At risk 1 Unknown 1" in page(status="unknown")
    assert "can be grouped by" in read("/sig/node/keps/", 400, group="colour")
