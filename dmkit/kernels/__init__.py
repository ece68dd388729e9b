"""Compiled code over arrays alone."""
