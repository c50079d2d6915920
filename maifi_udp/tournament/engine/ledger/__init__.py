"""The rules for which games are owed, who is withdrawn and what is decided. It does no I/O."""
