"""What stands between a browser and the page: the server, its guards, and its start."""
