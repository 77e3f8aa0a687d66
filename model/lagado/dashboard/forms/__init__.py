"""What the user can type, choose or draw, and how each changes a scenario's keys."""
