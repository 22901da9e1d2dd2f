"""The rules that hold on any page: a number equals its list, and a list equals its exports."""

import csv
import io
import json
import re
from collections import defaultdict

from markdown_it import MarkdownIt

from tests.consistency.crawl import changed, number_in, query_of, rows_in
from tests.consistency.markup import parse

_NAMING_COLUMNS = (
    ["title"],
    ["login", "person", "approver", "who"],
    ["name", "text"],
    ["release", "sig"],
)
_FILTERS = ("no:assignee", "label:kind/bug", "is:pr -label:lgtm")


def check_page(crawl, url):
    for rule in (counts, links, charts, exports, sorting):
        rule(crawl, url)
    for address in crawl.sometimes(_variants(crawl, url)):
        counts(crawl, address)
        links(crawl, address)


def _variants(crawl, url):
    """Yield the page as its menus and its filter can change it."""
    page = crawl.page(url)
    for link in page.all("a"):
        if link.within(".menu") or link.within(".chips"):
            address = crawl.target(url, link["href"])[0]
            if address != url and address.partition("?")[0] == url.partition("?")[0]:
                yield address
    if any(field["name"] == "q" for field in page.all("input")):
        yield from (changed(url, q=each) for each in _FILTERS)


def counts(crawl, url):
    """A count over a list equals its rows."""
    page = crawl.page(url)
    cut = [x["id"] for x in page.all("section") if x.first("a.more")]
    unread = set(cut) - set(crawl.some(cut))
    for count in page.all(".count"):
        said, section = number_in(count.text), count.within("section")
        if said is None or section["id"] in unread:
            continue
        group = count.within("tbody")
        rows = list(group.all("tr")) if group else crawl.rows(url, section["id"])
        rows = [x for x in rows if not x.is_a(".rest") and not x.is_a(".heading-row")]
        _agree(crawl, "count", count.parent.text, url, said, f"{url}#{section['id']}", rows)
    for summary in page.all("summary"):
        figure = summary.first("b") or summary
        if number_in(figure.text) is not None:
            folded = summary.parent
            rows = rows_in(folded) or list(folded.all("a", ["summary"]))
            said = sum(map(int, re.findall(r"\d+", summary.text)))
            _agree(crawl, "fold", summary.text, url, said, "what it unfolds", rows)


def links(crawl, url):
    """A number that is a link equals the rows that it opens."""
    alike = defaultdict(list)
    for link in crawl.page(url).all("a"):
        href = link["href"]
        if not re.match(r"/(?!keps/\d|items/)|[?#]", href) or link["aria-current"] or link["rel"]:
            continue
        figure = link.first("b") or link
        if (said := number_in(figure.text.removeprefix("Show all "))) is not None:
            address, anchor = crawl.target(url, href)
            place = link.within("table") or link.within("nav") or link.parent.parent
            alike[link if link.within(".figures") else place].append((link, said, address, anchor))
    for link, said, address, anchor in (x for group in alike.values() for x in crawl.some(group)):
        if "slide" not in query_of(address):
            rows = _opened(crawl, address, anchor)
            _agree(crawl, "link", link.text, url, said, f"{address}#{anchor}", rows)


def _opened(crawl, url, anchor):
    name, query = url.partition("?")[0].split("/")[-2], query_of(url)
    if key := anchor or query.get("list"):
        return crawl.rows(url, key)
    if name == "triage":  # the lanes leave out what is snoozed, and link to it
        found = [crawl.rows(url, x["id"]) for x in crawl.page(url).all("section")]
        snoozed = (x["href"] for x in crawl.page(url).all("a") if "list=snoozed" in x["href"])
        found += (_opened(crawl, *crawl.target(url, href)) for href in snoozed)
    elif name == "keps":  # those that have left the release come last
        boards = crawl.page(url).all("table.board", ["#participating"])
        rows = (row for board in boards for row in rows_in(board))
        return [x for x in rows if "status" in query or "Dropped" not in _badges(x)]
    elif name == "burndown":  # all that is left of a subproject's plan
        lists = (changed(url, list=key) for key in ("pull-requests", "issues"))
        found = [crawl.rows(address, query_of(address)["list"]) for address in lists]
    elif name == "api-review":  # the reviews that nobody has begun
        found = [crawl.rows(url, key) for key in ("not_requested", "unassigned")]
    else:  # another day's meeting, by its open pull requests
        return crawl.rows(changed(url.replace("/?", "/triage/?"), list="open"), "open")
    return None if None in found else [row for rows in found for row in rows]


def _badges(row):
    return [badge.text for badge in row.all(".badge")]


def charts(crawl, url):
    """A point of a chart equals the list that it opens."""
    traces = (
        x for script in crawl.page(url).all("script") for x in json.loads(script.text)["data"]
    )
    for trace in traces:
        points = zip(trace.get("customdata") or (), trace["y"], strict=False)
        for href, value in crawl.some(x for x in points if "list=" in str(x[0])):
            address, anchor = crawl.target(url, href)
            rows = _opened(crawl, address, anchor)
            _agree(crawl, "chart", trace["name"], url, abs(value), address, rows)


def exports(crawl, url):
    """A list has the same rows on the page as in its CSV, Markdown and JSON."""
    keys = [x["id"] for x in crawl.page(url).all("section") if x["id"] and rows_in(x)]
    for key in crawl.some(keys):
        _exported(crawl, url, key)


def sorting(crawl, url):
    """A sorted list has the same rows as its exports, and each form on its page keeps the order."""
    headings = [
        (link["href"], section["id"])
        for section in crawl.page(url).all("section")
        if section["id"]
        for head in section.all("thead", ["details"])
        for link in head.all("a")
    ]
    for href, key in crawl.sometimes(headings):
        address = crawl.target(url, href)[0]
        _exported(crawl, address, key)
        for form in crawl.page(address).all("form"):
            fields = {x["name"]: x["value"] for x in form.all("input")}
            if fields.keys() & {"q", "split"} and not form["method"]:
                kept = {address: query_of(address)["sort"], "its form": fields.get("sort")}
                crawl.agree("sort", key, kept)


def _exported(crawl, url, key):
    menu = (x["href"] for x in crawl.page(url).all("a") if "format=json" in x["href"])
    if not (href := next(menu, None)) or not (listing := crawl.json(changed(href, list=key))):
        return
    shown = [_plain(row.text) for row in crawl.rows(url, key)]
    as_csv, as_md = (changed(href, list=key, format=each) for each in ("csv", "md"))
    head, *body = _markdown_table(crawl.get(as_md))
    files = {
        changed(href, list=key): listing["rows"] or [],
        as_csv: list(csv.DictReader(io.StringIO(crawl.get(as_csv)))),
        as_md: [dict(zip(head, row, strict=True)) for row in body],
    }
    for address, rows in files.items():
        crawl.agree("export", key, {f"{url}#{key}": len(shown), address: len(rows)})
        for names, row in zip(map(_names, rows), shown, strict=False):
            if names and not any(name in row for name in names):
                crawl.agree("export", key, {f"{url}#{key}": row, address: names})
                break
    for row, record in zip(crawl.rows(url, key), files[as_csv], strict=False):
        written = _plain(" ".join(record.values()))
        for fact in (x for facts in row.all("ul.evidence") for x in facts.children[:1]):
            said = fact.children[0] if isinstance(fact.children[0], str) else fact.children[0].text
            if "Title" in record:
                found = said if _plain(said) in written else "nothing"
                crawl.agree("evidence", key, {f"{url}#{key}": said, as_csv: found})


def _markdown_table(text):
    tree = parse(MarkdownIt().enable("table").render(text))
    return [[cell.text for cell in row.children] for row in tree.all("tr")] or [[]]


def _names(row):
    """Return what may tell an exported row from the others."""
    if isinstance(row, list):  # a figure's name and its value
        return [_plain(row[0])]
    cells = {name.lower(): x for name, x in row.items() if isinstance(x, str) and x}
    found = ([_plain(cells[x]) for x in names if x in cells] for names in _NAMING_COLUMNS)
    return next(filter(None, found), [])


def _plain(text):
    """Each format escapes punctuation in its own way."""
    return re.sub(r"\W", "", text)


def _agree(crawl, kind, what, url, said, address, rows):
    crawl.agree(kind, what, {url: said, address: "unknown" if rows is None else len(rows)})
