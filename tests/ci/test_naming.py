"""Finding the issues that name a test, without trying every pair."""

from random import Random

from sigtrack.domain.ci.issues import FailureIssue, Mentions, issues_by_test
from sigtrack.domain.ci.jobs import FailingRow
from sigtrack.domain.items import Ref


def test_it_finds_what_trying_every_pair_finds():
    random = Random(1)

    def words(fewest, most):
        return " ".join(random.choices(("pod", "pods", "node"), k=random.randint(fewest, most)))

    issues = [
        FailureIssue(Ref("example/orbit", n), Mentions((), (), words(5, 6), words(0, 20)))
        for n in range(200)
    ]
    tests = [words(3, 9) for _ in range(200)]

    found = issues_by_test([FailingRow(test, None) for test in tests], issues)

    assert any(found.values())
    for test in tests:
        assert found[test] == [
            x.ref
            for x in issues
            if f" {test} " in f" {x.mentions.test_words} "
            or f" {x.mentions.title_words} " in f" {test} "
        ]


def test_a_go_test_is_known_by_one_word_and_a_step_or_a_short_name_by_none():
    issue = FailureIssue(Ref("example/orbit", 1), Mentions((), (), "", "testevict node tests up"))
    rows = [FailingRow(name, None) for name in ("pkg/kubelet.TestEvict", "Node Tests", "tests up")]

    assert list(issues_by_test(rows, [issue]).values()) == [[issue.ref], [], []]
