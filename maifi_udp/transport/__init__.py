"""UDP for any game: it is handed a decoder and a handler."""
