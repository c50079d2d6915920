"""The binary format of JSMinesweeper and Minesweeper X: a size, a count and the mines' places."""

from maifi_udp.boardfiles.lines import Damaged, check_size

NAME = "an MBF file"
SUFFIXES = (".mbf", ".abf")
_HEADER_BYTES = 4


def has_its_length(data: bytes) -> bool:
    """The format has no other mark."""
    return len(data) == _HEADER_BYTES + 2 * int.from_bytes(data[2:4])


def read(data: bytes) -> list[str]:
    if len(data) < _HEADER_BYTES:
        raise Damaged(f"byte {len(data)}: it ends within its header; export it again")
    width, height, mines = data[0], data[1], int.from_bytes(data[2:4])
    check_size("byte 1", width, height)
    if not has_its_length(data):
        wanted = _HEADER_BYTES + 2 * mines
        raise Damaged(
            f"byte 3: {mines} mines need {wanted} bytes, and it has {len(data)}; export it again"
        )
    rows = [["."] * width for _ in range(height)]
    for place in range(_HEADER_BYTES, len(data), 2):
        x, y = data[place : place + 2]
        if x >= width or y >= height or rows[y][x] == "*":
            problem = "is off the board" if x >= width or y >= height else "is there twice"
            raise Damaged(f"byte {place + 1}: the mine at x={x} y={y} {problem}; export it again")
        rows[y][x] = "*"
    return list(map("".join, rows))
