"""Parse the files that the Kubernetes project keeps in git."""
