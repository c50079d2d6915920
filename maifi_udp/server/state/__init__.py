"""`serve --state`: sessions that outlive the server's process."""
