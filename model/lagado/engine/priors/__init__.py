"""Choose the nodes on which each trust prior is held, and fill in their weights."""
