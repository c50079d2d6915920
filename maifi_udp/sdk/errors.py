class MaifiError(Exception):
    """Any failure of a client's request."""


class NoReplyError(MaifiError, TimeoutError):
    """No server answered in time. The request may or may not have been carried out."""


class ServerError(MaifiError):
    """The server refused the request, which changed nothing. `code` and `detail` say why."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class SessionLostError(MaifiError):
    """The server forgot the game, by a restart or by expiry. Start a new game to go on."""
