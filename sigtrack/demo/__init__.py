"""Invent a project to try sigtrack on."""
