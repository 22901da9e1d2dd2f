"""These rules follow a subproject's own releases, from its plan to what shipped."""
