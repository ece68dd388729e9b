"""Tasks and records, to and from RDF."""
