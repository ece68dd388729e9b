"""The Python interface, which the top-level package exposes."""
