"""The ontology as frozen records, with its formulas and its reasoner."""
