"""Text that users write, and text that they read."""
