"""What `vary` makes of bots and stages."""

from pathlib import Path

import numpy as np
import pytest

from maifi_udp.tournament import Bot, SettingError, Stage, Tournament
from maifi_udp.tournament.config.schedule import plan_schedule
from maifi_udp.tournament.entries.kinds import sources_of
from tests.support.processes import DATA

SIMPLE = {"simple": "builtin:simple"}


def commands(**keywords):
    return {bot.name: (bot.command, bot.env) for bot in sources_of(Tournament(**keywords).config)}


def settings(cup):
    return {stage.name: stage.settings for stage in plan_schedule(cup.config, None).stages}


def test_each_bot_gets_a_grid_of_the_names_that_it_uses():
    bots = {
        "both": Bot(command="run --e={edge} {port} {other}", env={"D": "{depth}"}),
        "one": ["run", "{depth}"],
        "none": "run",
    }
    made = commands(bots=bots, vary={"edge": [3 * np.float64(0.1), "a b;{depth}"], "depth": [True]})
    assert made == {
        "both[edge=0.3,depth=true]": (["run", "--e=0.3", "{port}", "{other}"], {"D": "true"}),
        "both[edge=a b;{depth},depth=true]": (
            ["run", "--e=a b;{depth}", "{port}", "{other}"],
            {"D": "true"},
        ),
        "one[depth=true]": (["run", "true"], {}),
        "none": (["run"], {}),
    }


def test_board_settings_and_clocks_make_stages_over_the_other_settings():
    vary = {"mines": ["40", "60"], "move-time": ["2ms"]}
    made = settings(
        Tournament(bots=SIMPLE, vary=vary, preset="expert", mines=5, first_click="none")
    )
    assert {name: (t.width, t.mines, t.move_time, t.first_click) for name, t in made.items()} == {
        "mines=40,move_time=2ms": (30, 40, 0.002, "none"),
        "mines=60,move_time=2ms": (30, 60, 0.002, "none"),
    }


def test_each_stage_that_can_use_a_name_is_varied():
    stages = [Stage(name="small", width=5), Stage(name="files", boards=DATA / "boards")]
    made = settings(Tournament(bots=SIMPLE, stages=stages, vary={"mines": range(2, 4)}))
    assert list(made) == ["small[mines=2]", "small[mines=3]", "files"]


def test_a_file_finds_its_boards_beside_it_and_a_keyword_overrides_one_name():
    Path("cup").mkdir()
    Path("cup/ring.txt").write_text("....\n.NN.\n....\n")
    Path("cup/cup.toml").write_text('[vary]\nboard = ["ring.txt"]\nmines = [1, 2]')
    made = settings(Tournament.from_file("cup/cup.toml", vary={"mines": [3]}))
    assert [(name, each.width) for name, each in made.items()] == [("board=ring.txt,mines=3", 4)]


def test_under_the_stop_rule_stages_take_turns_and_each_has_the_whole_cap():
    cup = Tournament(bots={**SIMPLE, "b": "run"}, vary={"mines": [1, 2]}, until_decided=True)
    a, b = plan_schedule(cup.config, None).stages
    assert (a.games, b.games, b.last) == (10**6, 10**6, 2 * 10**6)
    assert (a.ends[:2], b.ends[0]) == (((1, 1000), (2001, 3000)), (1001, 2000))
    assert (a.number_of(1001), a.games_up_to(2500), a.part(999, 1001).games) == (2001, 1500, 2)


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"vary": {"egde": [1]}}, 'nothing uses vary egde.*did you mean "edge"'),
        ({"vary": {"mine": [1]}}, 'did you mean "mines"'),
        ({"vary": {"edge": range(10**12)}}, "grid of 1000000000000, and the most is 256"),
        ({"vary": {"width": range(9, 110)}}, "101 stages, and the most is 100"),
        ({"vary": {"edge": []}}, "has no values"),
        ({"vary": {"edge": "12"}}, "must be a list"),
        ({"vary": ["edge"]}, "must be a table"),
        ({"vary": {"edge": [1, "1"]}}, "'1' twice"),
        ({"vary": {"edge": [""]}}, "empty value"),
        ({"vary": {"edge": ["x" * 70]}}, "over 64 characters"),
        ({"vary": {"edge": ["\x1b"]}}, "printable"),
        ({"vary": {"port": [1]}}, "finds its seat"),
        ({"vary": {"mines": ["many"]}}, "the stage 'mines=many': mines must be"),
        ({"vary": {"mines": [999]}}, "the stage 'mines=999': mines must be from"),
        ({"vary": {"mines": [1]}, "bots": {"a": "run {mines}"}}, "cannot fill"),
        ({"vary": {"mines": [1]}, "boards": DATA / "boards"}, "played as given"),
        ({"vary": {"effort": [0]}, "bots": {"a": "builtin:deep --effort {effort}"}}, "0.1 to 100"),
        ({"vary": {"edge": [1, 2], "mines": [1, 2]}, "until_best": True}, "one kind of board"),
        ({"until_best": True}, "needs two bots"),
        ({"vary": {"edge": [1, 2]}, "until_best": True, "games": 5}, "20 games or more"),
        ({"until_best": True, "until_decided": True}, "give one"),
    ],
)
def test_a_mistake_is_refused(keywords, says):
    with pytest.raises(SettingError, match=says):
        Tournament(**{"bots": {"a": "run {edge}"}} | keywords)


def test_a_value_with_no_name_goes_by_its_place():
    bots = {"a": lambda info, pick: pick(info)}
    made = commands(bots=bots, vary={"pick": [lambda info: 1, object(), min]})
    assert list(made) == ["a[pick=#1]", "a[pick=#2]", "a[pick=min]"]
