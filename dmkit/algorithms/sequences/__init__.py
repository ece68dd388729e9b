"""Patterns in the order of events."""
