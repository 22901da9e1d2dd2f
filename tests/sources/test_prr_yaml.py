import pytest

from sigtrack.domain.keps.metadata import PrrApprovals, Stage
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.prr_yaml import parse_prr
from tests.shared_data import needs_real_data
from tests.sources.real_files import revisions


def test_each_stage_has_its_approver():
    text = 'kep-number: 812\nalpha:\n  approver: "@ada"\nGA:\n  Approver: bo # and cy\n'
    assert parse_prr(text) == Parsed(PrrApprovals({Stage.ALPHA: "ada", Stage.STABLE: "bo"}))


@pytest.mark.parametrize("value", ["ada", "{approver: [ada]}", "[{approver: ada}]"])
def test_other_shapes_name_the_approver_too(value):
    assert parse_prr(f"beta: {value}") == Parsed(PrrApprovals({Stage.BETA: "ada"}))


@pytest.mark.parametrize("filler", ['""', "TBD", '"@TBD"'])
def test_filler_is_no_approval(filler):
    assert parse_prr(f"beta:\n  approver: {filler}") == Parsed(PrrApprovals({}))


@pytest.mark.parametrize("text", ["gamma:\n  approver: ada", "beta:\napprover: ada"])
def test_an_approver_without_a_known_stage_is_reported(text):
    parsed = parse_prr(text)
    assert parsed.value == PrrApprovals({})
    assert [finding.line for finding in parsed.findings] == [2]


@pytest.mark.slow
@needs_real_data
def test_every_real_revision_reads_without_findings(tmp_path):
    history = revisions("enhancements", "keps/prod-readiness/*.yaml", tmp_path)
    parsed = [parse_prr(revision.text) for revision in history]
    assert not any(each.findings for each in parsed)
    assert sum(bool(each.value.approvers) for each in parsed) > len(parsed) * 0.99
