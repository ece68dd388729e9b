"""What differs between periods."""
