"""Tell the answers in a KEP's README from its template."""

import pytest

from sigtrack.domain.keps.metadata import Answer, PartAnswers, PrrPart
from sigtrack.sources.formats.kep_readme import parse_readme
from sigtrack.sources.formats.kep_template import Template
from tests.gitrepo import PRR_QUESTIONS, kep_readme

TEMPLATE = """\
### Test Plan
<!--
Name each invented suite that will cover the change,
and say who keeps it green.
-->

###### How is it switched on?

- [ ] Switch
  - Switch name:
"""
PRR = "## Production Readiness Review Questionnaire\n"


def read(text):
    template = Template()
    template.learn(TEMPLATE)
    return parse_readme(text, template).value


def scalability(body):
    return read(f"{PRR}### Scalability\n{body}").prr[PrrPart.SCALABILITY]


def test_blank_sections_differ_from_missing_ones():
    question = PRR_QUESTIONS[PrrPart.ROLLOUT][0]
    blank = ["Test Plan", "Scalability", question]
    readme = read(kep_readme(unanswered=blank, missing=["Graduation Criteria", "Dependencies"]))
    assert (readme.test_plan, readme.graduation_criteria) == ("unanswered", "missing")
    assert readme.version_skew_text == "An older kubelet ignores the field."
    assert readme.prr == dict.fromkeys(PrrPart, PartAnswers(Answer.ANSWERED)) | {
        PrrPart.ROLLOUT: PartAnswers(Answer.ANSWERED, (question,)),
        PrrPart.DEPENDENCIES: PartAnswers(Answer.MISSING),
        PrrPart.SCALABILITY: PartAnswers(Answer.UNANSWERED),
    }


@pytest.mark.parametrize(
    "body",
    [
        "<!-- one\n## Two\nthree -->",
        "#### Unit tests\n**TBD**",
        "TODO for SIG Invented",
        "Alpha: TBD",
        "Will be filled in for beta.",
        "<<[UNRESOLVED beta]>>\nFill out when targeting beta.\n<<[/UNRESOLVED]>>",
        "**Note:** *Section not required until it is planned.*",
        "[x] I/we understand the rules.",
        "* NAME each invented  suite that will\ncover the change, and say who keeps\nit green.",
        "- [x] Switch\n  - Switch name: TBD",
        "- [x] Feature gate",
    ],
)
def test_the_template_and_placeholders_are_no_answer(body):
    assert read(f"### Test Plan\n{body}\n### Other\nWords.").test_plan == "unanswered"


@pytest.mark.parametrize(
    "body",
    [
        *("N/A", "No", "Yes.", "- None"),
        "- [x] Switch\n  - Switch name: Widgets",
        "<!-- hint --> Fuzzing.",
        "```sh\n# make test\n```",
        "### Unit tests\nAll of them.",
        "A fuzzer runs nightly.\n---",
    ],
)
def test_anything_of_the_authors_own_is_an_answer(body):
    assert read(f"### Test Plan\n{body}").test_plan == "answered"


@pytest.mark.parametrize("heading", ["# TEST PLAN", "#### Testing Plan:", "Test Plan\n---"])
def test_headings_vary(heading):
    assert read(f"{heading}\nFuzzing.").test_plan == "answered"


def test_a_section_does_not_borrow_from_another_nested_in_it():
    assert read("## Test Plan\n### Graduation Criteria\nTwo users.").test_plan == "unanswered"


@pytest.mark.parametrize(
    ("heading", "answer"),
    [
        ("Upgrade / Downgrade / Version Skew Strategy", "answered"),
        ("Version skew", "answered"),
        ("MaxSkew", "missing"),
        ("Story 1: Trouble with version skew", "missing"),
    ],
)
def test_only_the_skew_section_is_taken_for_it(heading, answer):
    assert read(f"### {heading}\nWords.").version_skew == answer


def test_the_skew_text_is_short_and_plain():
    text = read(
        kep_readme(skew="See **the** [policy](https://example.com). " * 99)
    ).version_skew_text
    assert (text[:15], text[-1], len(text) <= 600) == ("See the policy.", "…", True)


def test_a_heading_outside_the_questionnaire_is_not_its_part():
    readme = read(f"### Scalability\nGood.\n{PRR}## Appendix\n### Dependencies\nFew.")
    assert {part.answer for part in readme.prr.values()} == {"missing"}


@pytest.mark.parametrize(
    "body",
    [
        "* **Is it\nslow?**\n* **Is it big?** No",
        "###### Is it slow?\n###### Is it big? No",
        "### Is it slow?\n### Is it big?\nNo",
        "Some numbers follow.\n###### Is it slow?\n###### Is it big?\nNo",
        "N/A for alpha.\n###### Is it slow?",
    ],
)
def test_blank_questions_are_named(body):
    assert scalability(body) == PartAnswers(Answer.ANSWERED, ("Is it slow?",))


@pytest.mark.parametrize(
    "prose", ["N/A", "This does not apply.", "PRR is out of scope.", "KEP 1's answers still apply."]
)
def test_prose_can_answer_wholesale(prose):
    assert scalability(f"{prose}\n###### Is it slow?") == PartAnswers(Answer.ANSWERED)
    assert set(read(PRR + prose).prr.values()) == {PartAnswers(Answer.ANSWERED)}


def test_a_fence_that_is_left_open_hides_no_section():
    assert read("- a\n  ```\n  b\n ```\n\n### Test Plan\nFuzzing.\n").test_plan == "answered"


def test_a_heading_in_a_fence_is_no_heading():
    assert read("```\n### Test Plan\nFuzzing.\n```\n").test_plan == "missing"


@pytest.mark.parametrize(
    "before",
    [
        "```\na\n```\t\n",
        "~~~\na\n~~~ \t\n",
        "<details>\n",
        "<pre>\n\n",
        "Größe → ✓\n",
        pytest.param("- " * 500_000 + "```" + "\n" * 39_000, id="nested lists"),
    ],
)
def test_only_an_open_code_block_hides_a_heading(before):
    assert read(f"{before}### Test Plan\nFuzzing.\n```\nb\n```\n").test_plan == "answered"


def test_the_sections_after_a_heading_in_a_fence_are_read():
    readme = read("### Test Plan\n```\n### Version Skew Strategy\n```\n### Graduation Criteria\n")
    assert (readme.version_skew, readme.graduation_criteria) == ("missing", "unanswered")


def test_windows_newlines_read_the_same():
    assert read(kep_readme().replace("\n", "\r\n")) == read(kep_readme())


@pytest.mark.parametrize(
    ("piece", "count", "limit"),
    [("- a\n", 50_000, "40,000 lines"), ("*a* ", 600_000, "2,000,000 characters")],
)
def test_a_readme_past_the_limit_is_refused(piece, count, limit):
    [finding] = parse_readme(piece * count, Template()).findings
    assert f"more than {limit}" in finding.message


STOCK = """\
### Test Plan
##### Unit tests
### Graduation Criteria
<!--
Below are some examples that authors may want to consider.

- Feature implemented behind a feature flag
-->
### Scalability
###### Is it slow?
"""


@pytest.mark.parametrize(
    ("text", "field", "answer"),
    [
        ("### Test Plan\nUnit tests", "test_plan", "answered"),
        ("### Test Plan\n**Unit tests**", "test_plan", "unanswered"),
        ("## Design\n##### Unit tests\nAll of them.", "test_plan", "answered"),
        ("## Design\n#### Beta\nTwo users.", "graduation_criteria", "answered"),
        (
            "### Graduation Criteria\n- Feature implemented behind a feature flag",
            "graduation_criteria",
            "answered",
        ),
        (STOCK.replace("<!--", "").replace("-->", ""), "graduation_criteria", "unanswered"),
    ],
)
def test_short_answers_kept_criteria_and_orphaned_subsections_count(text, field, answer):
    template = Template()
    template.learn(STOCK)
    assert getattr(parse_readme(text, template).value, field) == answer


def test_a_question_counts_for_its_part_though_the_heading_was_deleted():
    template = Template()
    template.learn(STOCK)
    readme = parse_readme(f"{PRR}###### Is it slow?\nNo.", template).value
    assert readme.prr[PrrPart.SCALABILITY] == PartAnswers(Answer.ANSWERED)
