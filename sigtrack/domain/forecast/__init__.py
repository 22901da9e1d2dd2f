"""These rules foresee whether a pull request will merge, from what became of others like it."""
