"""What a measure sees, and how the measures are worked out."""
