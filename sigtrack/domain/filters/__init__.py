"""The filter language has GitHub's search words, and a few of ours. See docs/filters.md."""

from sigtrack.domain.filters.parsing import Filter, parse_filter
from sigtrack.domain.filters.qualifiers import Filterable

__all__ = ["Filter", "Filterable", "parse_filter"]
