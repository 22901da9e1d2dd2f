"""A table on a page has the headings, the order and the cells of its columns.

    {% table tables.stuck as kep css="fitted" %}
      {% cell "title" css="title" %}<a href="{% kep_page kep %}">{{ kep.title }}</a>{% endcell %}
      {% rest %}What the row unfolds.{% endrest %}
    {% endtable %}

A column with no `cell` shows its value, and so does a `cell` with nothing in it. On a phone, the
value follows its heading if it has no `cell`, or one with `label=True`. `label` can also be a text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.utils.safestring import SafeString
from django.utils.text import slugify

from sigtrack.addresses import published
from sigtrack.exports.cells import text_of, url_of
from sigtrack.reports.sorting import ascending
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
    table: ShownTable[Any] | None = None,
) -> SafeString:
    """Draw a header that sorts by the column of its own name, or by the one whose key is `by`.

    With `alone`, it opens the list called `anchor` by itself, as one that is cut short needs.
    A published page can sort only if it is given the `table`.
    """
    links, key = links_of(context), by or slugify(text)
    if published():
        return _published_heading(text, key, css, table)
    order = {key: "ascending", f"-{key}": "descending"}.get(links.options.get("sort", ""), "none")
    sort, only = f"-{key}" if order == "ascending" else key, {"list": anchor} if alone else {}
    heading = '<th class="{}" aria-sort="{}"><a href="{}" rel="nofollow">{}</a></th>'
    return html(heading, css, order, links.here("", anchor, sort=sort, page=None, **only), text)


def _published_heading(text: str, key: str, css: str, table: ShownTable[Any] | None) -> SafeString:
    """The browser is told the column's order. It fetches a list that is cut short first."""
    if not table or (table.page and table.page.has_other_pages()):
        return html('<th class="{}">{}</th>', css, text)
    parts = () if table.is_cut else ascending(table.table, key)
    return html(
        '<th class="{}" aria-sort="none"><button data-sort="{}" data-order="{}">{}</button></th>',
        css,
        key,
        ";".join(" ".join(map(str, places)) for places in parts),
        text,
    )


@register.simple_tag(takes_context=True)
def headings(context: template.Context, table: ShownTable[Any]) -> SafeString:
    """Draw the head of a table whose rows are more than cells."""
    cells = (
        sort_heading(context, x.heading, x.key, "num" * x.is_number, table.key, table=table)
        for x in table.columns
    )
    return html("<thead><tr>{}</tr></thead>", joined(cells))


@register.filter
def empty_ones(tables: Iterable[ShownTable[Any]]) -> list[ShownTable[Any]]:
    return [table for table in tables if table.is_empty]


@register.filter
def unknown_ones(tables: Iterable[ShownTable[Any]]) -> list[ShownTable[Any]]:
    return [table for table in tables if not (table.total or table.is_empty)]


@register.simple_tag
def value(column: Column[Any], row: object) -> SafeString:
    cell = column.value(row)
    return link(text_of(cell), url_of(cell))


class _Block(template.Node):
    def __init__(self, parser: Parser, token: Token, words: int) -> None:
        """Read a tag that has this many plain words before its options."""
        name, *bits = token.split_contents()
        self.words, rest = bits[:words], bits[words:]
        self._options = token_kwargs(rest, parser)
        if rest or len(self.words) < words:
            raise template.TemplateSyntaxError(f"Cannot read {{% {token.contents} %}}.")
        self.nodelist = parser.parse((f"end{name}",))
        parser.delete_first_token()

    def options(self, context: template.Context) -> dict[str, Any]:
        return {name: each.resolve(context) for name, each in self._options.items()}


@register.tag("cell")
class _Cell(_Block):
    """This tag draws the cells of the columns whose keys it names.

    It takes `css`, `label`, another `heading`, and a `note` that follows the heading.
    """

    def __init__(self, parser: Parser, token: Token) -> None:
        super().__init__(parser, token, 1)
        self.keys = self.words[0].strip('"').split()


@register.tag("rest")
class _Rest(_Block):
    """This tag draws what a row unfolds, and takes the options of `_unfolding`."""

    def __init__(self, parser: Parser, token: Token) -> None:
        super().__init__(parser, token, 0)


@dataclass(frozen=True)
class _DrawnColumn:
    column: Column[Any]
    heading: SafeString
    start: str  # its cells' opening tag
    body: NodeList | None


@register.tag("table")
class _Table(_Block):
    """This tag draws a `ShownTable`. It takes `css`, and `columns` to show only some of them."""

    def __init__(self, parser: Parser, token: Token) -> None:
        super().__init__(parser, token, 3)
        self.table: FilterExpression = parser.compile_filter(self.words[0])
        self.cells = [node for node in self.nodelist if isinstance(node, _Cell)]
        self.rest = next((node for node in self.nodelist if isinstance(node, _Rest)), None)

    def render(self, context: template.Context) -> SafeString:
        table, options = self.table.resolve(context), self.options(context)
        columns = self._columns(context, table, options.get("columns", "").split())
        head = joined(each.heading for each in columns)
        more = html('<th><span class="unseen">More</span></th>' if self.rest else "")
        css = f"rows {options.get('css', '')}".strip()
        parts: list[str] = [
            html('<table class="{}"><thead><tr>{}{}</tr></thead><tbody>', css, head, more)
        ]
        with context.push():
            for row in table.rows:
                context[self.words[2]] = row
                parts.append("<tr data-row>")
                for each in columns:
                    context["column"] = each.column
                    # A phone hides a cell that is wholly empty, and the space keeps its label.
                    inside = (
                        each.body.render(context) if each.body else value(each.column, row) + " "
                    )
                    parts += each.start, inside, "</td>"
                if self.rest:
                    rest = self.rest.nodelist.render(context)
                    parts.append(_unfolding(len(columns) + 1, rest, **self.rest.options(context)))
                parts.append("</tr>")
        return SafeString("".join([*parts, "</tbody></table>"]))

    def _columns(
        self, context: template.Context, table: ShownTable[Any], only: list[str]
    ) -> list[_DrawnColumn]:
        keys = {column.key for column in table.table.columns}
        if strays := [cell.keys[0] for cell in self.cells if keys.isdisjoint(cell.keys)]:
            raise template.TemplateSyntaxError(f"The list {table.key} has no column {strays[0]}.")
        drawn = []
        for column in (x for x in table.columns if not only or x.key in only):
            cell = next((each for each in self.cells if column.key in each.keys), None)
            options: dict[str, Any] = cell.options(context) if cell else {"label": True}
            words = options.get("heading", column.heading), options.get("note")
            text = ", ".join(filter(None, words))
            number = "num" * column.is_number
            css, label = f"{number} {options.get('css', '')}".strip(), options.get("label")
            start = html(
                "<td{}{}>",
                html(' class="{}"', css) if css else "",
                html(' data-label="{}"', text if label is True else label) if label else "",
            )
            is_cut = table.table.left_out > 0
            heading = sort_heading(context, text, column.key, number, table.key, is_cut, table)
            drawn.append(_DrawnColumn(column, heading, start, cell.nodelist if cell else None))
        return drawn


def _unfolding(
    span: int, rest: str, prefix: str, number: int, opener: str = "More", css: str = ""
) -> SafeString:
    """Draw a row's last cell, and begin the row that it unfolds."""
    return html(
        '<td class="opener"><details><summary aria-label="{0} on {1}">{0}</summary></details></td>'
        '</tr><tr class="rest"><td colspan="{2}"{3}>{4}</td>',
        opener,
        f"{prefix}{number}",
        span,
        html(' class="{}"', css) if css else "",
        rest,
    )
