"""Polling the git repositories."""
