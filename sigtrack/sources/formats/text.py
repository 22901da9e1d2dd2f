"""Bytes, as some editor saved them, to text."""

import codecs


def decode_text(data: bytes) -> str:
    """Decode UTF-8, marked UTF-16 or else Windows-1252, with plain newlines and no NULs."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
