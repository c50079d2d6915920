from benchmarks.tables import Row, with_rows

PAGE = """\
| | Measured | Target |
|---|---|---|
| First | 9 | |

<!-- a -->
stale
<!-- /a -->
<!-- b -->
kept
<!-- /b -->
"""


def test_a_benchmark_writes_each_figure_once_and_marks_a_miss():
    rows = [Row("First", "1"), Row("Other", "3×", "at most 2×", is_missed=True)]
    page = with_rows(PAGE, "a", rows)
    assert [line for line in page.splitlines() if line and "---" not in line] == [
        "| | Measured | Target |",
        "| First | 1 |  |",
        "<!-- a -->",
        "| | Measured | Target |",
        "| Other | 3×, **missed** | at most 2× |",
        "<!-- /a -->",
        "<!-- b -->",
        "kept",
        "<!-- /b -->",
    ]
    assert with_rows(page, "a", rows) == page
