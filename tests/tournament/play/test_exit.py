"""What becomes of a bot after its last game."""

from pathlib import Path

from tests.tournament.cups import SUPPORT, cup, outcomes, python, summary

SAVE = "open('model', 'w').write('whole')"


def learner(before="", after=""):
    play = f"runpy.run_path({str(SUPPORT / 'scripted_bot.py')!r})"
    Path("learner.py").write_text(f"import runpy, signal, time\n{before}\nbot = {play}\n{after}")
    return "--games", 2, "--bot", "b=" + python("-S", "learner.py")


def test_a_bot_has_time_to_save_its_model():
    output = cup(
        *learner(after=f"time.sleep(2.5); bot['ask']('GetGameInfo'); time.sleep(0.3); {SAVE}")
    )
    assert Path("model").read_text() == "whole"
    assert "cleanly" not in output


def test_then_it_gets_sigterm_and_time_to_obey_even_behind_a_shell():
    handler = f"signal.signal(15, lambda *_: (time.sleep(1.5), {SAVE}, quit_()))"
    *flags, bot = learner(f"from sys import exit as quit_\n{handler}", "time.sleep(100)")
    output = cup(*flags, f"b=sh -c '\"$@\"; :' - {bot[2:]}", "--exit-time", 0.2)
    assert Path("model").read_text() == "whole"
    said = "it still ran 0.2 s after its last game (exit_time), so it was sent SIGTERM"
    assert f"b did not exit cleanly once: {said}\n" in output
    assert said in Path("cup.db.logs/1-b.log").read_text()
    assert summary()["bots"][0]["bad_exits"] == {said: 1}


def test_and_then_sigkill():
    output = cup(
        *learner("signal.signal(15, signal.SIG_IGN)", "time.sleep(100)"), "--exit-time", 0.2
    )
    assert "SIGTERM and then SIGKILL" in output
    assert outcomes("b") == ["played"] * 2


def test_one_that_goes_on_asking_is_not_waited_for():
    output = cup(
        *learner(after="while bot['ask']('NewGame'): time.sleep(0.1)"), "--exit-time", 1000
    )
    assert "it went on sending requests after its last game" in output
