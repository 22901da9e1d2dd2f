import pytest

from sigtrack.sources.formats.text import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_read_alike(encoding):
    assert decode_text("café — 5 €".encode(encoding)) == "café — 5 €"


def test_big_endian_utf16_is_recognised_by_its_mark():
    assert decode_text("\ufeffcafé".encode("utf-16-be")) == "café"


def test_newlines_are_normalised_and_nuls_removed():
    assert decode_text(b"a\r\nb\rc\0\n") == "a\nb\nc\n"


@pytest.mark.parametrize("data", [b"\x81", b"\xff\xfe\x00\xd8"])
def test_undecodable_bytes_become_the_replacement_character(data):
    assert decode_text(data) == "\ufffd"
