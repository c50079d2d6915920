"""What a run will play: settings, the TOML file, and whether each bot is fit to play."""
