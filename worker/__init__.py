"""This package runs Celery. It is installed as `sigtrack.worker`, so its imports are relative."""
