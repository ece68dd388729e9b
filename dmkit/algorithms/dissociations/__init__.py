"""What does not go together: dissociations, substitutes and correlations."""
