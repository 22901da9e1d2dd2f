"""The store holds raw facts, the tables derived from them, and the queries on both."""
