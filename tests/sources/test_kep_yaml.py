import re

import pytest

from sigtrack.domain.keps.metadata import FeatureGate, KepMetadata, KepStatus, Stage
from sigtrack.domain.releases import Release
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.formats.parsed import Parsed
from tests.shared_data import needs_real_data
from tests.sources.real_files import revisions

KEP = """\
title: Warm pools
kep-number: 0812
authors:
  - "@ada-fern"
owning-sig: sig-node
participating-sigs:
  - sig-storage
status: implementable
creation-date: 2023-14-05
reviewers:
  - "@bo-lind" # sig-node-assigned-reviewer
  - "@cy-marsh"
approvers:
  - "@di-oake" # sig-node-assigned-approver
stage: beta
latest-milestone: 1.30
milestone:
  alpha: "v1.9"
  beta: "v1.30"
  stable: TBD
feature-gates:
  - name: WarmPools
    components:
      - kubelet
"""
METADATA = KepMetadata(
    title="Warm pools",
    owning_sig="node",
    participating_sigs=("storage",),
    status=KepStatus.IMPLEMENTABLE,
    stage=Stage.BETA,
    latest_milestone=Release(1, 30),
    milestones={Stage.ALPHA: Release(1, 9), Stage.BETA: Release(1, 30)},
    authors=("ada-fern",),
    reviewers=("bo-lind", "cy-marsh"),
    approvers=("di-oake",),
    assigned_reviewers=("bo-lind",),
    assigned_approvers=("di-oake",),
    feature_gates=(FeatureGate("WarmPools", ("kubelet",)),),
)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(KEP, id="clean"),
        pytest.param("\ufeff" + KEP.replace("\n", " \r\n"), id="windows"),
        pytest.param(KEP.replace("\n", "\n\u200b\n"), id="zero-width lines"),
        pytest.param(re.sub(r"[\w-]+:", lambda key: key[0].upper(), KEP), id="upper-case keys"),
        pytest.param(KEP.replace("owning-sig", "owning_sig"), id="underscore"),
        pytest.param(KEP.replace(":\n  - sig-storage", ": sig-storage"), id="scalar for list"),
        pytest.param(KEP.replace("gates:\n  - name", "gate:\n    name"), id="single gate"),
        pytest.param(f"---\n{KEP}---\n", id="two documents"),
        pytest.param(f"{KEP}stage: beta\n", id="key repeated alike"),
    ],
)
def test_ways_of_saving_the_file_read_alike(text):
    assert parse_kep(text) == Parsed(METADATA)


@pytest.mark.parametrize("filler", ["TBD", "0.0", "v1.xx", "x.y", "never", "", "null"])
def test_a_filler_milestone_is_unknown_and_no_finding(filler):
    assert parse_kep(f"latest-milestone: {filler}") == Parsed(KepMetadata(title=""))


@pytest.mark.parametrize(
    "line",
    [
        "latest-milestone: v1.22, v1.23",
        "stage: alpha|beta|stable",
        "status: unimplemented",
        "owning-sig: [sig-node, sig-apps]",
        "milestone: v1.22",
        "authors: [whoever has time]",
    ],
)
def test_an_unclear_value_is_unknown_and_reported(line):
    parsed = parse_kep(f"title: Pools\n{line}")
    assert parsed.value == KepMetadata(title="Pools")
    assert [finding.line for finding in parsed.findings] == [2]


def test_a_typo_is_read_as_meant_and_reported():
    parsed = parse_kep("status: implemetned")
    assert parsed.value.status == KepStatus.IMPLEMENTED
    assert "was read as implemented" in parsed.findings[0].message


def test_remarks_and_synonyms_are_understood():
    parsed = parse_kep("status: Implemented (alpha)\nstage: GA\nmilestone: {GA: v1.20}")
    assert parsed.value.status == KepStatus.IMPLEMENTED
    assert parsed.value.stage == Stage.STABLE
    assert parsed.value.milestones == {Stage.STABLE: Release(1, 20)}


@pytest.mark.parametrize(
    ("written", "logins"),
    [
        ("ada", ("ada",)),
        ("ada@", ("ada",)),
        ("\u201c@ada\u201d", ("ada",)),
        ('"@ada - for the API"', ("ada",)),
        ('"@ada, @bo and @Ada"', ("ada", "bo")),
        ('"@TBD"', ()),
        ("TBD from storage", ()),
        ("sig-node", ()),
    ],
)
def test_handles_are_read_as_people_write_them(written, logins):
    assert parse_kep(f"authors:\n- {written}") == Parsed(KepMetadata(title="", authors=logins))


def test_working_groups_are_not_sigs_and_nicknames_are():
    parsed = parse_kep("participating-sigs: [wg-batch, sig-arch, SIG Apps]")
    assert parsed.value.participating_sigs == ("architecture", "apps")


@pytest.mark.parametrize(
    ("clean", "broken", "line"),
    [('"@ada-fern"', "@ada-fern", 4), ("  beta: ", "\tbeta: ", 19), ("latest-m", " latest-m", 16)],
)
def test_invalid_yaml_is_unread_and_its_line_is_named(clean, broken, line):
    parsed = parse_kep(KEP.replace(clean, broken))
    assert parsed.value is None
    assert [(x.line, x.message[:14]) for x in parsed.findings] == [(line, "Not valid YAML")]


def test_of_a_repeated_key_the_last_counts():
    parsed = parse_kep(KEP.replace("stage: beta", "stage: alpha\nstage: beta"))
    assert (parsed.value, [finding.line for finding in parsed.findings]) == (METADATA, [16])


def test_aliases_and_merge_keys_are_followed():
    parsed = parse_kep("x: &x {stage: beta}\n<<: *x\nauthors: &a [ada]\nreviewers: *a")
    assert (parsed.value.stage, parsed.value.reviewers) == (Stage.BETA, ("ada",))


@pytest.mark.parametrize("text", ["", "just prose", "- a list"])
def test_a_file_without_keys_has_no_value(text):
    parsed = parse_kep(text)
    assert parsed.value is None
    assert "no keys" in parsed.findings[0].message


@pytest.mark.slow
@needs_real_data
def test_every_real_revision_is_read_and_few_have_findings(tmp_path):
    parsed = [parse_kep(each.text) for each in revisions("enhancements", "*/kep.yaml", tmp_path)]
    assert all(each.value.title or each.findings for each in parsed)
    assert sum(bool(each.findings) for each in parsed if each.value.title) < len(parsed) / 50
