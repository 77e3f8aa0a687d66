"""The two papers, and their figures."""
