"""No text breaks a page, a search or an export, whichever characters it holds."""

import json
import random
import sys
import unicodedata
from collections import defaultdict
from functools import cache
from io import BytesIO
from itertools import product
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from sigtrack import clock
from sigtrack.catalog import REPORTS
from sigtrack.domain.items import Ref
from sigtrack.domain.words import words_of
from sigtrack.exports.formats import FORMATS
from sigtrack.store.items import search
from sigtrack.store.models import Item
from sigtrack.sync import archives
from sigtrack.web.accounts.rates import COUNTS
from tests.ci.conftest import OURS, grid, poll  # noqa: F401
from tests.faketestgrid import tab, table
from tests.feature import FOLDER, code_pull, kep_files, tracking_issue
from tests.invented import (
    CODE,
    assigned,
    at,
    comment,
    event,
    issue,
    labeled,
    milestoned,
    repo_file,
    review,
)
from tests.project import SCHEDULE_1_22, SIGS_YAML, polled, sync_git
from tests.web.people import sign_in
from tests.web.test_bad_input import address, encode

NOW, DAY = at("2021-06-30"), "2021-06-29"
EVERY_CHARACTER = range(sys.maxunicode + 1)
# Each has broken some program: a database, a tokenizer, XML, `int` or a change of case.
NOTORIOUS = (
    "\0\ud800\udfff\ufffe\uffff\U0010ffff\u19b0\u2028\x85\x1c\n\r²٣İß\u017f\u212a\"'\\/%{<[*:"
)
QUALIFIERS = ("", "-", "label:", "author:", "milestone:", "repo:", "number:", "sig:", "waiting:>")


@cache
def categories():
    found = defaultdict(list)
    for point in EVERY_CHARACTER:
        found[unicodedata.category(chr(point))].append(point)
    return list(found.values())


def texts(seed, length):
    """Draw from each of Unicode's categories alike, since most characters are in only three."""
    rng = random.Random(seed)
    characters = [*NOTORIOUS, *(chr(rng.choice(each)) for each in categories())]
    rng.shuffle(characters)
    return ["".join(characters[n : n + length]) for n in range(0, len(characters), length)]


def items(number, text):
    """Return an issue and a pull request, with the text wherever others choose the words."""
    login, word = f"a{text}b", f"pod a{text}b fails"
    body = (
        f"{text}\n### Which jobs are failing?\n{word}\n### Which tests are failing?\n{word}\n"
        f"KEP-{text} #{text} https://{text} https://testgrid.k8s.io/{text}#{text} @{text}"
    )
    events = [
        *(labeled(DAY, f"{start}{text}") for start in ("", "sig/", "priority/", "size/")),
        *(milestoned(DAY, name) for name in (text, f"v1.{text}", "v1.22")),
        assigned(DAY, login),
        comment(DAY, login, f"/assign @{text}\n/milestone {text}\n/hold {text}\n@{login}"),
        event(DAY, "renamed", **{"from": text, "to": word}),
    ]
    yield issue(number, DAY, *events, body=body, author=text, labels=["sig/node", "kind/flake"])
    yield issue(number + 1, DAY, title=word, milestone=text, labels=["sig/node", "needs-triage"])
    yield code_pull(
        number + 2,
        *events,
        event(DAY, "review_requested", user=text),
        review(DAY, login),
        labels=["kind/api-change"],
        title=f"KEP-100: {text}",
        body=body,
        author=login,
        base=f"release-1.{text}",
        head=f"automated-cherry-pick-of-#{text}",
        files=[text, f"pkg/apis/{text}/types.go"],
        checks="failure",
        failing_jobs=[text],
        tide=text,
    )


def fill(project, grid, some):  # noqa: F811
    joined = "".join(some)
    raw, quoted = joined.encode(errors="surrogatepass"), json.dumps(joined)
    name = raw.translate(None, b"\0/")[:200].decode(errors="surrogateescape")
    gate = f"feature-gates:\n- name: {quoted}\nreviewers: [{quoted}]\n"
    project.enhancements.commit(
        "2021-05-01",
        kep_files(title=quoted, extra=gate)
        | {f"{FOLDER}/README.md": b"# " + raw}
        | {f"keps/sig-node/101-{name}/kep.yaml": kep_files()[f"{FOLDER}/kep.yaml"]},
    )
    sigs = SIGS_YAML.replace("Main", quoted).replace("name: Node", f"name: {quoted}")
    project.community.commit("2021-05-01", {"sigs.yaml": sigs})
    schedule = SCHEDULE_1_22.encode().replace(
        b"01:00 UTC", b"01:00 UTC " + raw.replace(b"|", b""), 1
    )
    project.release.commit("2021-05-01", {"releases/release-1.22/README.md": schedule})
    sync_git()
    loaded = project.load(
        tracking_issue(code=[1002]) | {"title": joined},
        repo_file("OWNERS", f"approvers: [{quoted}]\nreviewers: [{quoted}]"),
        *(item for n, text in enumerate(some) for item in items(1000 + 3 * n, text)),
    )
    assert (loaded.findings, Item.objects.count()) == ([], 3 * len(some) + 1)
    polled("2021-01-01", NOW)
    grid.groups[f"sig-node-{joined}"] = "sig-node"
    for n, text in enumerate(some):
        failing = [(f"[sig-node] pod a{text}b fails", DAY), (f"{text}.Overall", DAY)]
        grid.summaries[OURS] |= {text: tab(), f"job-{n}": tab("FAILING", failing=failing)}
    grid.tables["job-0"] = table(joined, DAY, 12, 13, test=joined)
    poll(NOW)


def post(client, kind, **values):
    COUNTS.reset()
    body = "&".join(f"{name}={encode(value)}" for name, value in values.items())
    form = "application/x-www-form-urlencoded"
    return client.post(f"/entries/add/{kind}/", body, content_type=form).status_code


def enter(client, some):
    joined, sig = "".join(some), {"sig": "node", "release": "1.22"}
    for text in (joined, joined.replace("\0", "")):  # a form refuses NUL
        said = {"text": text, "reason": text, "owner": "cleo_chair", "kep": "100", **sig}
        yield post(client, "note", **said)
        yield post(client, "status", **said, status="tracked")
        yield post(client, "action", **said)
        yield post(client, "retro_note", **said, went_well="True")
        yield post(client, "topic", **said, day="2021-07-06")
        yield post(client, "topic", **said, day="2021-07-06", link=f"https://a.test/{text}")
        yield post(client, "wrangler", **said, login=text)
        yield post(client, "snooze", item=text, until=text)


def addresses(some):
    """Yield every page. Only the slow run, on single characters, has every export."""
    yield from (f"/sig/node/{kind.path}" for kind in REPORTS.values() if kind.template)
    yield from (f"/sig/node/{path}" for path in ("slack/", "deadlines.ics"))
    yield from (
        "/sig/node/?present=1",
        "/keps/100/",
        "/keps/101/",
        "/sigs/",
        "/status/",
        "/metrics",
        "/people/ana_author/feed.atom",
    )
    needed = {"item": {"item": f"{CODE}#1000"}, "search": {"q": "a"}}
    for name, extension in product(REPORTS, FORMATS):
        if len(some[0]) == 1 or extension == "json" or name in ("meeting", "triage", "kep", "ci"):
            yield address(f"/api/v1/sigs/node/{name}", {"format": extension} | needed.get(name, {}))
    for n, text in enumerate(some):
        yield f"/items/{CODE}/{1000 + 3 * n + n % 3}/"
        yield address("/search/suggestions/", {"q": f"a{text}b" if n % 2 else text})
    joined = "".join(some)
    yield address("/search/", {"q": f"pod a{joined}b"})
    yield address("/people/<login>/", login=joined.replace("/", ""))
    for qualifier in QUALIFIERS:
        value = joined.replace('"', "")
        yield address("/sig/node/triage/", {"q": f'{qualifier}"{value}"'})


def faults(client, urls):
    for url in urls:
        try:
            response = client.get(url)
            assert response.status_code in ((200, 302, 400, 404) if "%" in url else (200,))
            if response.content.startswith(b"PK"):
                book = ZipFile(BytesIO(response.content))
                for name in book.namelist():
                    ElementTree.fromstring(book.read(name))
        except Exception as error:
            yield f"{url[:100]}: {error!a}"[:300]


@pytest.mark.parametrize(("seed", "length"), [(0, 16), pytest.param(1, 1, marks=pytest.mark.slow)])
def test_no_text_breaks_anything(project, grid, client, monkeypatch, caplog, seed, length):  # noqa: F811
    monkeypatch.setattr(clock, "now", lambda: NOW)
    some = texts(seed, length)
    fill(project, grid, some)
    assert [x.message for x in caplog.records if x.exc_info] == []  # as a step that crashes logs
    sign_in(client, "cleo_chair")
    assert set(enter(client, some)) == {302, 400}
    assert list(faults(client, addresses(some))) == []
    archives.dump(backup := project.folder / "backup.jsonl", NOW)
    assert not archives.load(backup, NOW).findings


def test_every_letter_and_digit_can_be_searched_for(db):
    """The index and Python each have their own idea of where a word ends."""
    letters = "".join(words_of("".join(map(chr, EVERY_CHARACTER))))
    for start in range(0, len(letters), 1500):
        text = "".join(f"a{letter}" for letter in letters[start : start + 1500])
        assert search.with_words(text, NOW, 1) == []


def test_a_word_that_the_index_splits_is_found_all_the_same(project, read):
    project.load(*(issue(n, DAY, title="pod a\u19b0b fails") for n in (1, 2)))
    assert search.with_words("a\u19b0b", NOW, 5) == [Ref(CODE, 2), Ref(CODE, 1)]
    assert "Likely the original" in read(f"/items/{CODE}/2/")
    read("/sig/node/triage/")


def test_a_title_of_any_length_is_stored(project):
    project.load(issue(1, DAY, title=" ".join(f"{n:060}" for n in range(20_000))))
    assert search.with_words(f"{1:060}", NOW, 5) == [Ref(CODE, 1)]
