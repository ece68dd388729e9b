"""Slow, obvious versions of the algorithms, on sets and fractions. None imports dmkit."""
