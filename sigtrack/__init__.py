"""Dashboards for the people who run a Kubernetes SIG."""
