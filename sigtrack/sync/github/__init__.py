"""GitHub is read by a staged backfill, an incremental poll and a daily reconcile."""
