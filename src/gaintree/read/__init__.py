"""Opens containers and files as frames."""
