"""Polling GitHub: a staged backfill, an incremental poll and a daily reconcile."""
