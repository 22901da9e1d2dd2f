"""The burndown follows a milestone's work through its cycle."""
