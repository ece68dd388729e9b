"""Steps that bring in what the user knows of the items."""
