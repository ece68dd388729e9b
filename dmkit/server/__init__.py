"""A read-only HTTP view of a store, on this machine alone."""
