"""What a user asks for, by flags, in TOML or in Python."""
