"""`python -m manual` writes the generated pages, and stages the manual for its site.

With `--check` it writes nothing, and fails if one of those pages is stale.
"""

import os
import sys

os.environ["MAIFI_PURE_PYTHON"] = "1"  # Compiled twins have no docstrings.

from manual import ROOT, commands, contest_file, packages, python_api, staging

PAGES = {
    "commands.md": commands,
    "contest-file.md": contest_file,
    "python.md": python_api,
    "packages.md": packages,
}
NOTICE = "<!-- `make docs` writes this page from the code, so edit it there. -->"


def main() -> None:
    stale = []
    for name, module in PAGES.items():
        path = ROOT / "docs" / "reference" / name
        text = "\n\n".join([NOTICE, *filter(None, module.blocks())]) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(name)
    if stale:
        sys.exit(f"the code has changed since {', '.join(stale)} was written; run: make docs")
    if "--check" not in sys.argv:
        staging.stage()


if __name__ == "__main__":
    main()
