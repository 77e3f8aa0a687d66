"""The notation for distributions, such as "normal(0.5, 0.15)"."""
