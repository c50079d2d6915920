import re
import shutil

import pytest

from tests.support.processes import DATA, cli, refused
from tests.tournament.cups import cup, query

DIGEST = (DATA / "format-2.digest").read_text().strip()
UNSEAL = "UPDATE runs SET finished = 0, digest = NULL"
LOSSES = "DELETE FROM games WHERE bot = 1 AND outcome != 'won'"


@pytest.fixture(autouse=True)
def _format_2(in_tmp):
    shutil.copy(DATA / "format-2.db", "cup.db")


def digest_in(output):
    return re.search(r"digest of all records: (\w{64})", output)[1]


def test_the_runner_and_verify_print_one_digest_until_the_records_change():
    assert digest_in(cli("verify", "cup.db", "--digest", DIGEST.upper()).stdout) == DIGEST
    assert digest_in(cup()) == DIGEST
    extended = digest_in(cup("--bot", "builtin:random"))
    assert digest_in(cli("verify", "cup.db").stdout) == extended != DIGEST
    assert "64 hex digits" in refused("verify", "cup.db", "--digest", DIGEST[:20])


@pytest.mark.parametrize(
    ("edits", "says"),
    [
        ([LOSSES], "though its run finished"),
        ([LOSSES, UNSEAL], "was deleted"),
        (
            ["DELETE FROM games WHERE bot = 2", "DELETE FROM runs"],
            "the run that wrote the file is gone",
        ),
        (
            ["DELETE FROM games WHERE bot = 2", "DELETE FROM bots WHERE id = 2"],
            "changed after the run",
        ),
        (["DELETE FROM bots WHERE id = 2", UNSEAL], "30 games that no bot"),
        (
            ["UPDATE settings SET value = '20' WHERE name = 'games'", UNSEAL],
            "that no bot was to play",
        ),
        (["UPDATE games SET think_us = 1"], "changed after the run"),
        (["UPDATE bots SET name = 'x' WHERE id = 1"], "changed after the run"),
        (["DELETE FROM launches"], "changed after the run"),
        (["UPDATE games SET requests = x'0101' WHERE bot = 1", UNSEAL], "its requests made 1"),
        (
            [
                "REPLACE INTO games SELECT 2, game, outcome, moves, 0, 0, 0, note, trail, requests "
                "FROM games WHERE bot = 1"
            ],
            "changed after the run",
        ),
    ],
)
def test_a_doctored_file_fails(edits, says):
    for edit in edits:
        query(edit)
    output = cli("verify", "cup.db", status=1).stdout
    assert says in output
    assert "games match" not in output


def test_a_forgery_that_covers_its_tracks_fails_against_the_published_digest():
    query("UPDATE games SET think_us = 1")
    query(UNSEAL)
    assert "published digest" in cli("verify", "cup.db", "--digest", DIGEST, status=1).stdout


def test_results_and_the_runner_also_say_that_games_were_deleted():
    query(LOSSES)
    assert "games deleted after the run" in cli("results", "cup.db").stdout
    assert "records were edited after its last run" in cup()


def test_deleted_losses_show_in_format_1_too():
    shutil.copy(DATA / "format-1.db", "cup.db")
    query(LOSSES)
    assert "of 'exact' was deleted" in cli("verify", "cup.db", status=1).stdout
