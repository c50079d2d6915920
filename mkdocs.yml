# Zensical builds the site from this file: make docs
site_name: maifi-udp
site_description: Where Minesweeper bots play and are measured
docs_dir: build/docs # manual/staging.py fills it.
site_dir: build/site

theme:
  font: false # So that the site loads nothing from elsewhere.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - Contents: README.md
  - tutorial.md
  - How to:
      - how-to/install.md
      - how-to/write-a-bot.md
      - how-to/compare.md
      - how-to/mend.md
      - how-to/race.md
      - how-to/train.md
      - how-to/tournaments.md
      - how-to/match.md
      - how-to/hand-in.md
      - how-to/class.md
      - how-to/league.md
      - how-to/serve.md
  - Topics:
      - topics/tournaments.md
      - topics/verdicts.md
      - topics/luck.md
      - topics/clock.md
      - topics/sandbox.md
      - topics/reference-bots.md
      - topics/performance.md
      - topics/architecture.md
  - Reference:
      - reference/commands.md
      - reference/contest-file.md
      - reference/python.md
      - reference/protocol.md
      - reference/server.md
      - reference/boards.md
      - reference/submissions.md
      - reference/league.md
      - reference/results.md
      - reference/sudoku.md
      - reference/packages.md
