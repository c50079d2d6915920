"""What a seed is, in every game: text of at most 256 bytes."""

import secrets

MAX_SEED_BYTES = 256


class SeedError(ValueError):
    pass


def random_seed() -> str:
    return secrets.token_hex(16)


def series_seed(series: str, game: int) -> str:
    return f"{series}/{game}"


def checked_seed(seed: str | int) -> str:
    """The text of a seed that a user chose. An integer stands for its decimal spelling."""
    # ValueError is for a lone surrogate, or for more digits than Python will spell out.
    try:
        if len((text := str(seed)).encode()) <= MAX_SEED_BYTES:
            return text
    except ValueError:
        pass
    raise SeedError(f"seed must be at most {MAX_SEED_BYTES} bytes of UTF-8")
