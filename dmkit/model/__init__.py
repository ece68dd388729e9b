"""Plain values, and the contract between the dispatcher and an algorithm."""
