"""Changes to a live society, by hand or by an event."""
