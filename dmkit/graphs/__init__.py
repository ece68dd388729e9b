"""Reading and querying RDF that may be a stranger's. Nothing here reaches the network."""
