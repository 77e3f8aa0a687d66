"""A user's class: what compiled code sees of it, the slips that are refused, and the check against Python."""
