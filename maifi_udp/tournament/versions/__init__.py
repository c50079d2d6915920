"""Which version of a bot is playing, as told by the hash of its content."""
