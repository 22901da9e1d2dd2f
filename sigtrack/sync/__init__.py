"""Poll steps that bring the sources into the store."""
