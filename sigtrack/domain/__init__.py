"""This package holds the rules of the Kubernetes process. It uses no Django, network or clock."""
