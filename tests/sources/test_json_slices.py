import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigtrack.sources.json_slices import elements, members, number, text

TEXTS = st.text(
    st.sampled_from('"\\[]{},:u ') | st.characters(exclude_categories=["Cs"], min_codepoint=1)
)
VALUES = st.recursive(
    TEXTS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def parsed(value):
    match bytes(value).lstrip()[:1]:
        case b"{":
            return {key: parsed(member) for key, member in members(value)}
        case b"[":
            return list(map(parsed, elements(value)))
        case b'"':
            return text(value)
    return number(value)


@given(VALUES, st.booleans(), st.sampled_from([None, 1]))
def test_it_reads_what_json_wrote(value, is_ascii, indent):
    written = json.dumps(value, ensure_ascii=is_ascii, indent=indent)
    assert parsed(memoryview(written.encode())) == value


def test_a_text_that_is_cut_off_anywhere_is_refused():
    whole = memoryview(b'{"a": [1, {"b": "]}\\""}], "c": 2}')
    for end in range(len(whole)):
        with pytest.raises(ValueError, match=r"cut off|not an"):
            list(members(whole[:end]))
