"""The pictures for each kind of pattern. ontology/pictures.ttl binds them."""
