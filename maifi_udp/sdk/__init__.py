"""`Client` and `AsyncClient`, over one retransmission core that does no I/O."""
