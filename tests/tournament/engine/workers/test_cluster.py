"""A real Dask scheduler, with two worker processes, all on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import forked
from tests.support.cluster import new_cluster
from tests.support.processes import DATA, free_port, program, refused, wait_for
from tests.tournament.cups import (
    assert_all_gone,
    cup,
    games,
    hand_in,
    noted_pids,
    outcomes,
    query,
    scripted,
    started_cup,
    stored,
    write_class,
)

pytestmark = pytest.mark.xdist_group("dask")  # So that they share one cluster.

CUP = ("--seed", "far", "--games", 90, "--shard-games", 45, "--mines", 12, "--bot", "builtin:exact")
CUP += ("--bot", "slow=" + scripted("2=breed", "47=breed", "7=crash", "1-90=dawdle"))


@pytest.fixture(scope="module", autouse=True)
def _dask_is_imported_once():
    forked.preload("distributed.cli.dask_scheduler", "distributed.cli.dask_worker")


@pytest.fixture(scope="module")
def cluster():
    with new_cluster() as cluster:
        cluster.add_worker()
        cluster.add_worker()
        yield cluster


@pytest.fixture(scope="module")
def local_results(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("local")):
        cup(*CUP)
        return games()


def test_odds_and_a_sweep_equal_a_local_runs(cluster):
    flags = ("--bot", "builtin:simple", "--seed", 1, "--games", 20, "--score", "odds")
    cup(*flags, "--vary", "mines=12,16", "--cluster", cluster.address)
    cup(*flags, "--vary", "mines=12,16", db="local.db")
    scores = "SELECT outcome, odds, fatal_move FROM games ORDER BY game"
    assert query(scores) == query(scores, "local.db")
    assert query("SELECT 1 FROM games WHERE fatal_move < moves")
    assert [topic for topic in cluster.client.get_events() if "maifi" in topic] == []


def test_results_equal_a_local_runs(cluster, local_results):
    cup(*CUP, "--cluster", cluster.address)
    assert games() == local_results
    assert "a last word" in Path("cup.db.logs/2-slow.log").read_text()
    assert_all_gone(noted_pids())
    assert query("SELECT count(*), sum(games), sum(relaunched) FROM launches") == [(5, 180, 1)]


def test_the_stop_rule_decides_at_the_same_game(cluster):
    flags = ("--until-decided", "--seed", 1, "--bot", "builtin:exact", "--bot", "builtin:simple")
    assert "points (95% interval; decided at game " in cup(*flags, "--cluster", cluster.address)
    cup(*flags, db="local.db")
    assert games() == games("local.db")


def test_a_sandboxed_class_with_stages(cluster):
    program("bwrap")
    check = f'test ! -e "{Path("cup.toml").absolute()}" && exec python -S built.py'
    hand_in("a", f"build = 'cp bot.py built.py'\ncommand = ['sh', '-c', '{check}']")
    hand_in("b", "command = 'no-such-program'")
    write_class("games = 2", "[[stage]]", "name = 'a'", "[[stage]]", "name = 'b'", sandbox=True)
    cup("cup.toml", "--cluster", cluster.address)
    assert (outcomes("a"), outcomes("b")) == (["played"] * 4, ["forfeit"] * 4)


def test_an_entry_travels_to_the_workers_and_is_built_there_once(cluster):
    program("bwrap")
    build = "build = 'od -An -N8 -tx8 /dev/urandom > mark; ln -s bot.py link'\n"
    hand_in("a", build + "command = ['sh', '-c', 'echo mark $(cat mark); exec python -S link']")
    hand_in("b", "build = 'echo a typo; false'")
    write_class("games = 8", "shard_games = 1", f"cluster = '{cluster.address}'", sandbox=True)
    for db in ("cup.db", "again.db"):
        assert "a typo" in cup("cup.toml", db=db)
    marks = [line for log in Path().glob("*.logs/1-a.log") for line in log.open() if "mark" in line]
    assert (len(marks), len(set(marks))) == (16, 1)
    assert list(Path("cup.db.builds").rglob("mark")) == []

    hand_in("a", "command = 'false'")
    assert "a keeps its earlier version" in cup("cup.toml", "--accept-changes", "--games", 9)
    assert outcomes("a") == ["played"] * 9


def test_a_worker_needs_no_path_of_the_runners():
    Path("cup").mkdir()
    with new_cluster() as cluster:
        blind = [program("bwrap"), "--dev-bind", "/", "/", "--tmpfs", Path("cup").absolute()]
        cluster.add_worker("--no-nanny", inside=blind)
        with chdir("cup"):
            hand_in("a", "build = 'cp bot.py made'\ncommand = 'python3 -S made'")
            write_class("games = 2")
            cup("cup.toml", "--cluster", cluster.address)
            assert outcomes("a") == ["played"] * 2


def test_boards_from_files_travel_with_their_shards(cluster):
    cup("--boards", DATA / "boards", "--bot", "builtin:exact", db="local.db")
    shutil.copy("local.db", "cup.db")
    cup("--bot", "builtin:exact", "--redo", "exact", "--cluster", cluster.address)
    assert games() == games("local.db")


def test_a_killed_runner_resumes(cluster, local_results):
    with started_cup(*CUP, "--cluster", cluster.address) as runner:
        wait_for(lambda: noted_pids() and stored() > 50)
        runner.send_signal(signal.SIGKILL)
    assert stored() < 180
    assert "kept" in cup(*CUP, "--cluster", cluster.address)
    assert games() == local_results
    assert_all_gone(noted_pids())


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_shard_ends_when_its_runner_is_gone(cluster, number):
    flags = ("--games", 1, "--mines", 30, "--move-time", 100, "--game-time", 100)
    with started_cup(
        *flags, "--bot", "b=" + scripted("1=breed-and-hang"), "--cluster", cluster.address
    ) as runner:
        pids = wait_for(noted_pids)
        runner.send_signal(number)
        assert_all_gone(pids)


def test_a_shard_that_is_cancelled_as_it_starts_frees_its_thread():
    script = """if True:
        import asyncio
        from maifi_udp.tournament.engine.workers.lanes import run_while_wanted

        async def play(workers):
            async with workers:
                await asyncio.Event().wait()

        run_while_wanted(play, lambda: False)
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_a_worker_killed_mid_shard(local_results):
    with new_cluster() as cluster:
        doomed = cluster.add_worker("--no-nanny")
        with started_cup(*CUP, "--cluster", cluster.address) as runner:
            wait_for(noted_pids)
            doomed.kill()
            cluster.add_worker("--no-nanny")
            assert runner.wait(90) == 0
    assert games() == local_results
    assert_all_gone(noted_pids())


def test_a_bot_does_not_inherit_what_dask_sets(cluster):
    env = {"OMP_NUM_THREADS": "7"}
    cup("--games", 1, "--bot", "b=" + scripted("1=snoop"), "--cluster", cluster.address, env=env)
    log = Path("cup.db.logs/1-b.log").read_text()
    assert "'OMP_NUM_THREADS': '7'" in log
    assert ("PYTHONHASHSEED" in log) == ("PYTHONHASHSEED" in os.environ)


def test_a_command_that_a_worker_lacks_is_an_error_and_no_forfeit(cluster):
    line = refused("tournament", "--bot", "b=no-such-program", "--cluster", cluster.address)
    assert "no-such-program" in line
    assert any(worker in line for worker in cluster.client.nthreads())
    assert list(Path().iterdir()) == []


def test_keep_going_forfeits_a_command_that_every_worker_lacks(cluster):
    bots = ("--bot", "b=no-such-program", "--bot", "c=" + scripted())
    cup("--games", 2, *bots, "--keep-going", "--cluster", cluster.address)
    assert (outcomes("b"), outcomes("c")) == (["forfeit"] * 2, ["played"] * 2)


def test_a_worker_with_another_version_that_joins_late():
    Path("old/maifi_udp-0.1.dist-info").mkdir(parents=True)
    Path("old/maifi_udp-0.1.dist-info/METADATA").write_text("Name: maifi-udp\nVersion: 0.1\n")
    with (
        new_cluster() as cluster,
        started_cup("--cluster", cluster.address, stderr=subprocess.PIPE) as runner,
    ):
        wait_for(lambda: "no worker yet" in runner.stdout.readline())
        worker = cluster.add_worker("--no-nanny", env={"PYTHONPATH": str(Path("old").absolute())})
        (line,) = runner.communicate(timeout=60)[1].splitlines()
    assert f"worker {worker.address} has maifi-udp 0.1" in line
    assert games() == []


def test_a_scheduler_that_dies():
    with new_cluster() as cluster:
        cluster.add_worker("--no-nanny")
        with started_cup(*CUP, "--cluster", cluster.address, stderr=subprocess.PIPE) as runner:
            pids = wait_for(noted_pids)
            cluster.client.close()
            cluster.scheduler.kill()
            complaint = runner.communicate(timeout=90)[1]
        assert complaint.count("\n") == 1, complaint
        assert "scheduler" in complaint
        assert_all_gone(pids)


def test_an_unreachable_scheduler():
    assert "dask scheduler" in refused("tournament", "--cluster", f"tcp://127.0.0.1:{free_port()}")


def test_a_missing_extra():
    Path("bare").mkdir()
    Path("bare/distributed.py").write_text("raise ModuleNotFoundError(name='distributed')")
    line = refused("tournament", "--cluster", "tcp://127.0.0.1:1", env={"PYTHONPATH": "bare"})
    assert 'pip install ".[cluster]"' in line
