"""Draw a trial: its agents, links, values and luck."""
