"""This package serves the pages and the API."""
