#!/usr/bin/env bash
# Checks formatting and runs the linters, on the whole repository or on the paths given, relative to its root.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_build_packages
install_packages git clang-format clang-tidy shellcheck
install_python_packages requirements-lint.txt
configure "$root" "$build" >/dev/null
cmake --build "$build" --target xmcl_schemas >/dev/null

cd "$root"
files=$(git ls-files --cached --others --exclude-standard -- "$@")
status=0

# Usage: lint PERL_REGEX COMMAND... Runs the command on the files that match, and goes on if it fails.
lint() {
    local matching
    mapfile -t matching < <(grep --perl-regexp "$1" <<<"$files")
    if ((${#matching[@]} > 0)); then
        "${@:2}" "${matching[@]}" || status=1
    fi
}

lint '\.(cpp|hpp|c|h|cl)$' clang-format --dry-run --Werror
lint '\.py$' "$venv/bin/ruff" format --check
lint '\.py$' "$venv/bin/ruff" check
lint '^(?!(.*/)?test/).*\.py$' "$venv/bin/mypy"
lint '\.sh$|^\.ci/run$' shellcheck
lint '\.c(pp)?$' run-clang-tidy -p "$build" -quiet -j "$CMAKE_BUILD_PARALLEL_LEVEL"
exit "$status"
