"""Celery. Installed as `sigtrack.worker`, so imports within it are relative."""
