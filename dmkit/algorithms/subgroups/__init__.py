"""Subgroup discovery: descriptions of rows in which a class is unusually common."""
