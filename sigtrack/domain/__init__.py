"""The rules of the Kubernetes process: no Django, no network, no clock."""
