"""Steps that make one data set from another."""
