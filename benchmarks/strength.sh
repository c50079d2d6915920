#!/usr/bin/env bash
# The runs behind deep's figures in docs/topics/performance.md. Together they take many hours, and their
# games do not depend on the machine. Run it from the project's folder.
set -euo pipefail

# Its win rate on expert, and then its lead over exact on each preset.
maifi-udp tournament --bot builtin:deep --preset expert --score odds --games 150000 \
    --seed 982faed68ec03c9b9ac5f4fd07db83e8
maifi-udp tournament --bot builtin:deep --bot builtin:exact --preset expert --games 200000 \
    --seed 99ff06515bb16d2dbb10c70030c71b7f
maifi-udp tournament --bot builtin:deep --bot builtin:exact --preset intermediate --games 30000 \
    --seed 106320a5e30bcbbff6dfe57cfbfdb164
maifi-udp tournament --bot builtin:deep --bot builtin:exact --preset beginner --games 50000 \
    --seed 706524ba3f0d48d2b5668ddd0e8fcff9

# From an opening.
maifi-udp tournament --bot "python examples/deep_from_an_opening.py" --preset expert --first-click opening \
    --games 30000 --seed 38be48992932e56a1a6fc56ab5de063c

# What effort is worth, and then each technique.
maifi-udp tournament --bot "builtin:deep --effort {effort}" --vary effort=0.25,1,2,4 --baseline "deep[effort=1]" \
    --preset expert --score odds --games 30000 --seed 64c894588589a4e4550662782f1528f0
maifi-udp tournament --bot "deep=python examples/deep_without.py {part}" --baseline "deep[part=nothing]" \
    --vary part=nothing,closer-looks,endgame,forced-guesses,pockets \
    --preset expert --score odds --games 6000 --seed 1f94dffb7a880cd3261681022d96bafc
