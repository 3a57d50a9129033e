#!/usr/bin/env bash
# Installs what the build needs, and builds everything into build/. Arguments are options for CMake.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_build_packages
configure "$root" "$build" "$@"
cmake --build "$build"
