"""Files and frames to data sets. Only the ontology's bindings reach these."""
