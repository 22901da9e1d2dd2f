import gzip
import json
import re

import pytest

from sigtrack.domain.keps.citations import keps_in_text, keps_in_title
from tests.shared_data import DATA, needs_real_data

REPO = "https://github.com/kubernetes/enhancements"


@pytest.mark.parametrize(
    "text",
    [
        f"{REPO}/issues/812",
        f"({REPO}/issues/812#issuecomment-5).",
        f"{REPO}/tree/master/keps/sig-node/812-warm-pools",
        f"{REPO}/blob/0a1b2c/keps/sig-node/812-warm-pools/README.md#goals",
        f"{REPO}/tree/master/keps/sig-cluster-lifecycle/kubeadm/812-warm-pools",
        "https://git.k8s.io/enhancements/keps/sig-node/0812-warm-pools",
        "keps/prod-readiness/sig-node/812.yaml",
        "<http://kep.k8s.io/812>",
        "features.k8s.io/812",
        "https://www.kubernetes.dev/resources/keps/812/#goals",
        "(k8s.dev/resources/keps/812)",
        "kubernetes/enhancements#812",
        "example/enhancements#812",
        "https://github.com/example/enhancements/issues/812",
    ],
)
def test_each_form_of_link_cites_the_kep(text):
    assert keps_in_text(text) == (812,)


@pytest.mark.parametrize(
    "text",
    [
        f"{REPO}/pull/812",
        f"[kubernetes/enhancements#812]({REPO}/pull/812)",
        f"<!-- for example\n{REPO}/issues/812 -->",
        f"{REPO}/blob/master/keps/sig-node/0034-warm-pools-kep.md",
        f"{REPO}/blob/master/keps/sig-node/20190603-warm-pools.md",
        f"{REPO}/tree/master/keps/sig-node/20190603-warm-pools",
        f"{REPO}/tree/master/keps/sig-node/2019-06-03-warm-pools",
        f"{REPO}/tree/master/keps/sig-architecture/0000-process",
        f"{REPO}/issues/99999999999",
        "https://github.com/kubernetes/kubernetes/issues/812",
        "example/ui-enhancements#812",
    ],
)
def test_lookalikes_cite_nothing(text):
    assert keps_in_text(text) == ()


def test_keps_come_once_each_in_order_of_mention():
    assert keps_in_text("kep.k8s.io/9, kep.k8s.io/3 and kep.k8s.io/9") == (9, 3)


@pytest.mark.parametrize(
    "title", ["KEP-812: pools", "KEP 812", "kep_812", "Add kep812", "[KEP-812] x", "(KEP #812)"]
)
def test_each_form_of_title_names_the_kep(title):
    assert keps_in_title(title) == (812,)


@pytest.mark.parametrize("title", ["Update KEP 1.30 milestones", "skep 812", "KEP 2nd try"])
def test_other_numbers_in_a_title_are_not_keps(title):
    assert keps_in_title(title) == ()


@pytest.mark.parametrize("piece", ["<!--", "keps/", "keps/a/1", "kep ", "9", "enhancements#"])
def test_hostile_text_is_read_to_its_end(piece):
    """A pattern that backtracked would never get through this."""
    text = piece * 300_000
    assert keps_in_text(text) == keps_in_title(text) == ()


@needs_real_data
def test_every_link_in_the_real_descriptions_is_found_and_no_pull_request_is_taken_for_one():
    with gzip.open(DATA / "github" / "kubernetes-items.jsonl.gz", "rt") as lines:
        bodies = [json.loads(line).get("body") or "" for line in lines]
    links = 0
    for body in bodies:
        visible = re.sub(r"<!--.*?-->", "", body, flags=re.DOTALL)
        folder = r"keps/sig-[a-z-]+/(?=\d{3,4}-[^.\s]*(?:/|\s|$))"
        plain = rf"(?:enhancements/issues/|{folder}|kep\.k8s\.io/)(\d+)"
        expected = {int(number) for number in re.findall(plain, visible)}
        pulls = {int(number) for number in re.findall(r"enhancements/pull/(\d+)", visible)}
        assert expected <= set(keps_in_text(body))
        assert pulls.isdisjoint(keps_in_text(body))
        links += len(expected)
    assert links > 5
