"""What `serve` is made of: a game's service, wired to UDP and HTTP in one process."""
