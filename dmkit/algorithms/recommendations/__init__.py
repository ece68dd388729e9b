"""What to offer a customer."""
