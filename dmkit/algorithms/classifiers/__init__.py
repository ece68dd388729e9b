"""Classifiers made of rules."""
