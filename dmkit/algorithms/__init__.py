"""One algorithm a module. Only the ontology's bindings reach these."""
