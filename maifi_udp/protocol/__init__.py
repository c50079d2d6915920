"""What travels on the wire: structs, codec and error codes. Knows no game and no socket."""
