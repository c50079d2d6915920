# How the scripts of this folder get what they need.

# Each argument is PROGRAM:PACKAGE. Debian's package is installed if the program is missing.
need() {
    local missing=() as_root=() each
    for each; do
        command -v "${each%:*}" >/dev/null || missing+=("${each#*:}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# The arguments are a new folder, and then what to install in it.
from_conda_forge() {
    command -v micromamba >/dev/null || { echo "$0 needs micromamba; install it first" >&2; exit 1; }
    micromamba create --quiet --yes --channel conda-forge --prefix "$@"
}
