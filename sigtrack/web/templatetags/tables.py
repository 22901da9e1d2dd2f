"""The headings and cells of a table, drawn from its columns."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.safestring import SafeString
from django.utils.text import slugify

from sigtrack.exports.cells import text_of, url_of
from sigtrack.reports.tables import Column
from sigtrack.web.tables import ShownTable
from sigtrack.web.templatetags import html, joined
from sigtrack.web.templatetags.links import link, links_of

register = template.Library()


@register.simple_tag(takes_context=True)
def sort_heading(
    context: template.Context,
    text: str,
    by: str = "",
    css: str = "",
    anchor: str = "",
    alone: bool = False,
) -> SafeString:
    """Draw a header that sorts by the column of its own name, or by the one whose key is `by`.

    With `alone`, it opens the list called `anchor` by itself, as one that is cut short needs.
    """
    links, key = links_of(context), by or slugify(text)
    order = {key: "ascending", f"-{key}": "descending"}.get(links.options.get("sort", ""), "none")
    sort, only = f"-{key}" if order == "ascending" else key, {"list": anchor} if alone else {}
    heading = '<th class="{}" aria-sort="{}"><a href="{}" rel="nofollow">{}</a></th>'
    return html(heading, css, order, links.here("", anchor, sort=sort, page=None, **only), text)


@register.simple_tag(takes_context=True)
def headings(
    context: template.Context,
    table: ShownTable[Any],
    has_opener: bool = False,
    estimated: bool = False,
) -> SafeString:
    cells = [
        sort_heading(
            context,
            x.heading + (", estimated" if estimated and x.key == "whose-turn" else ""),
            x.key,
            "num" if x.is_number else "",
            table.key,
            table.table.left_out > 0,
        )
        for x in table.columns
    ]
    opener = html('<th><span class="unseen">More</span></th>' if has_opener else "")
    return html("<thead><tr>{}{}</tr></thead>", joined(cells), opener)


@register.simple_tag
def cell(column: Column[Any], row: object) -> SafeString:
    value = column.value(row)
    return link(text_of(value), url_of(value))


@register.simple_tag
def cells(columns: Iterable[Column[Any]], row: object) -> SafeString:
    return joined(
        html(
            '<td {}data-label="{}">{}</td>',
            html('class="num" ' * x.is_number),
            x.heading,
            cell(x, row),
        )
        for x in columns
    )
