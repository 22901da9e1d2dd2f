"""A seeded, invented project with the size and shape of Kubernetes. None of it is real."""
