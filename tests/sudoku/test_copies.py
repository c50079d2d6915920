from maifi_udp.sudoku.copies import answering_copies_once
from maifi_udp.sudoku.messages import NewSudoku
from maifi_udp.sudoku.service import handle


def test_a_copy_gets_the_same_puzzle_with_no_work_and_any_other_request_a_new_one():
    handled = []
    once = answering_copies_once(lambda *call: handled.append(call) or handle(*call))
    first = once(NewSudoku(id=1), "ada", 0)
    assert (once(NewSudoku(id=1, cookie="new"), "ada", 0), len(handled)) == (first, 1)
    others = [(NewSudoku(id=1), "bo"), (NewSudoku(id=2), "ada"), *[(NewSudoku(), "ada")] * 2]
    assert len({first, *(once(*each, 0) for each in others)}) == 5
