"""The rules of backports: who asked for a pick, and which pull request made it."""
