"""Playing trials: jobs, the workers that take them, and what is measured as each trial ends."""
