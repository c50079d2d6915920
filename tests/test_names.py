import pytest

from maifi_udp.text.names import KnownNames, name_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("0042", "42"),
        ("team 007", "Team 7"),
        ("000", "0"),
        ("Zoë", "Zoe\u0308"),
        ("sea lions", " sea \u00a0lions"),
        ("\uff14\uff12", "42"),
    ],
)
def test_names_that_are_the_same(a, b):
    assert name_key(a) == name_key(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [("420", "42"), ("edge=0.01", "edge=0.1"), ("C++", "C"), ("Zoë", "Zoe"), ("a b", "ab")],
)
def test_names_that_differ(a, b):
    assert name_key(a) != name_key(b)


def test_a_name_is_respelt_only_if_one_known_name_fits():
    known = KnownNames(["0042", "Ann", "ann"])
    assert list(map(known.spelling_of, ["42", "Ann", "ANN", "new"])) == [
        "0042",
        "Ann",
        "ANN",
        "new",
    ]


def test_a_typed_name_needs_the_right_case():
    known = KnownNames(["0042", "Zoë"])
    assert list(map(known.meant_by, ["42", "Zoe\u0308", "zoë"])) == ["0042", "Zoë", "zoë"]
