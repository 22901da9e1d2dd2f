"""sigtrack makes dashboards for the people who run a Kubernetes SIG."""
