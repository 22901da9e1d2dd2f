"""These reports are about a subproject's own releases."""
