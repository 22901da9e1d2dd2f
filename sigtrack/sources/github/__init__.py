"""Read GitHub's GraphQL API."""
