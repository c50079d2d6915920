import sys

import ms_toollib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.boardfiles import read_board
from maifi_udp.boardfiles.folders import read_minefields
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from maifi_udp.text.files import UnreadableFile
from tests.support.processes import DATA

MINEFIELD = ["*....", ".....", "**.*."]
CLOSED, FLOODED = ["     "] * 3, [" 1000", " 3211", "     "]
CASES = {
    "small.txt": CLOSED,
    "small.mbf": CLOSED,
    "small.rawvf": CLOSED,
    "small.mine": FLOODED,
    "small-world.txt": FLOODED,
}
SAMPLES = {name: (DATA / "boards" / name).read_bytes() for name in CASES}


def read(folder, content, name="board"):
    (folder / name).write_bytes(content)
    return read_board(folder / name)


@pytest.mark.parametrize("misnamed", ["board", "board.mbf", "board.mine", "board.rawvf"])
@pytest.mark.parametrize("name", CASES)
def test_each_format_is_told_by_its_content(tmp_path, name, misnamed):
    board = Board(resolve(minefield=read(tmp_path, SAMPLES[name], misnamed).minefield), "")
    assert (board.minefield(), board.view().layout) == (MINEFIELD, CASES[name])


@pytest.mark.parametrize("name", [name for name in CASES if name != "small.mbf"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\r\n").encode("cp1252"),
        lambda text: ("\n" + text.replace("\n", " \r\n\r\n")).encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_as_people_save_them(tmp_path, name, save):
    text = SAMPLES[name].decode("latin-1").replace("\r", "")
    assert read(tmp_path, save(text)) == read(tmp_path, SAMPLES[name])


@pytest.mark.parametrize(
    "file", sorted((DATA / "odd-boards").iterdir()), ids=lambda file: file.name
)
def test_ordinary_files_of_other_hands(file):
    assert read_board(file).minefield == MINEFIELD


@pytest.mark.parametrize("between", ["", " ", "\t", ",", "; ", " | "])
@pytest.mark.parametrize(
    "size",
    ["", "5x3", "5 × 3", "3,5,,,", "5x3x4", "3 5 4", "3\n5", "Width: 5\nHeight: 3", "# 3 by 5"],
)
def test_any_size_line_and_any_separator(tmp_path, size, between):
    text = "\n".join([size, *map(between.join, MINEFIELD), "0 0" * bool(size)])
    assert read(tmp_path, text.encode()).minefield == MINEFIELD


def test_the_other_formats_take_them_too(tmp_path):
    assert read(tmp_path, b"1x3\n3,1\n1,0,0").minefield == ["*.o"]
    assert read(tmp_path, b"3 1 1\nF 1 H").minefield == ["*o."]


@pytest.fixture
def recording():
    video = ms_toollib.BaseVideo([[-1, 1, 0, 0, 0], [3, 3, 2, 1, 1], [-1, -1, 2, -1, 1]], 16)
    for row, column in ((0, 2), (1, 0), (2, 2), (2, 4)):
        for button in ("lc", "lr"):
            video.step(button, (16 * row, 16 * column))
    video.generate_evf_v4_raw_data()
    return bytes(video.raw_data)


def test_a_recording_is_read_for_its_board(tmp_path, recording):
    assert read(tmp_path, recording, "game.EVF").minefield == MINEFIELD


@pytest.mark.parametrize("suffix", ["avf", "evf", "mvf", "rmv"])
def test_a_damaged_recording_is_refused_as_one(tmp_path, suffix):
    mine_off_the_board = b"\0\0\0\0\0\3" + b"\x70" * 40
    with pytest.raises(UnreadableFile, match="read as a recording: ms-toollib finds no board"):
        read(tmp_path, mine_off_the_board, f"game.{suffix}")


def test_without_its_library_a_recording_names_the_cure(tmp_path, recording, monkeypatch):
    monkeypatch.setitem(sys.modules, "ms_toollib", None)
    with pytest.raises(UnreadableFile, match=r'pip install ".\[recordings\]"'):
        read(tmp_path, recording, "game.evf")


def test_a_mine_file_with_every_safe_cell_open_is_dealt_closed(tmp_path):
    assert read(tmp_path, b"3x1x1\nF10\nBoard: made by hand").minefield == ["*.."]


def test_a_long_recording_is_read_for_its_board(tmp_path):
    assert (
        read(tmp_path, SAMPLES["small.rawvf"] + b"1.00 mv 1 1\n" * 100_000).minefield == MINEFIELD
    )


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"..\n\n.x", "a text grid: line 3: row 2 has 'x'"),
        (b"2 2\n*.", "a text grid: line 1: the size does not fit its 2 columns, 1 row and 1 mine"),
        (b"**", "a text grid: the minefield has no safe cell"),
        (b"." * 251, "a text grid: line 1: the board is 251x1"),
        (SAMPLES["small.mbf"][:-1], "an MBF file: byte 3: 4 mines need 12 bytes, and it has 11"),
        (b"\x02\x02\x00\x01\x02\x00", "an MBF file: byte 5: the mine at x=2 y=0 is off the board"),
        (
            b"\x02\x02\x00\x02\x00\x00\x00\x00",
            "an MBF file: byte 7: the mine at x=0 y=0 is there twice",
        ),
        (b"\xff\x02\x00\x00", "an MBF file: byte 1: the board is 255x2"),
        (b"3x1\nF10", "a .mine file: line 1: it must be WIDTHxHEIGHTxMINES"),
        (
            b"3x1x2\nF1H",
            "a .mine file: line 1: it names 2 mines and its rows mark 1, so it is only a",
        ),
        (b"3x1x1\nF2H", "a .mine file: line 2: the 2 in column 2 has 1 mine around it"),
        (b"3x2x1\nF1H", "a .mine file: line 2: the board ends after 1 row;"),
        (b"1 2\n1 1\n1 0", "a CS171 world: line 2: the start is off the board or on a mine"),
        (b"1 2\n2 2\n1 0", "a CS171 world: line 2: the start is off the board"),
        (b"1 2\n2 1\n1 0 0", "a CS171 world: line 3: row 1 has 3 cells"),
        (b"1 2\n2 1\n1 0\n0 0", "a CS171 world: line 4: this is one more"),
        (b"1 2", "a CS171 world: line 1: the start must follow"),
        (
            b"Width: 2\nMines: 1\nBoard:\n*0",
            "a RAWVF file: line 3: no line before this one gives the Height",
        ),
        (b"Width: x\nBoard:\n*0", "a RAWVF file: line 1: Width must be a whole number"),
        (
            b"Width: 2\nHeight: 1\nMines: 2\nBoard:\n*0",
            "a RAWVF file: line 4: the board has 1 mine",
        ),
        (b"Width: 2\nHeight: 1", "a RAWVF file: line 2: no line says Board:"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_damaged_file_is_refused_with_its_format_and_line(tmp_path, content, says):
    with pytest.raises(UnreadableFile) as refusal:
        read(tmp_path, content)
    assert f"board, read as {says}" in str(refusal.value)


@given(
    st.sampled_from(list(SAMPLES.values())),
    st.integers(0, 90),
    st.integers(0, 9),
    st.binary(max_size=3),
)
def test_any_damage_gives_a_board_or_a_refusal(tmp_path, sample, at, skip, junk):
    try:
        board = read(tmp_path, sample[:at] + junk + sample[at + skip :])
    except UnreadableFile as refusal:
        assert "\n" not in str(refusal)  # noqa: PT017 (either end is right)
    else:
        assert resolve(**board._asdict(), mines=None if board.minefield else 0).outline.playable


def test_a_folder_is_read_in_natural_order_less_its_litter(tmp_path):
    for name in ("b10.txt", "B2.txt", "b2-1.txt", "a", ".DS_Store", "README.txt", "b2.txt~"):
        (tmp_path / name).write_text("*.")
    (tmp_path / "old").mkdir()
    assert [name for name, _ in read_minefields(tmp_path)] == ["a", "B2.txt", "b2-1.txt", "b10.txt"]
