"""Charts as SVG text. A frame takes milliseconds this way, where matplotlib takes a fifth of a second."""
