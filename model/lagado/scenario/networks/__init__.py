"""Who hears whom: a recipe for each trial's links, or a fixed society of named agents."""
