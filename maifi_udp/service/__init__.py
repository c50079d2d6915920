"""Sessions and dispatch: (request, client, now) in, reply out. No await and no socket."""
