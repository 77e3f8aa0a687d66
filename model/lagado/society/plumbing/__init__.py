"""What joins the model to the engine, to Mesa and to files."""
