"""What an agent and her sources have, apart from the equations."""
