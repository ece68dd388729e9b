"""Run folders and their SPARQL index."""
