"""Steps that select, order or annotate the patterns of any run."""
