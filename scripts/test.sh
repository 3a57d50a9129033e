#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them all.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

# Usage: run_under_oclgrind TEST_BINARY FILTER
# Oclgrind reports on stderr and leaves the exit status alone. Its --log keeps only the last context's reports.
run_under_oclgrind() {
    local reports=$build/oclgrind-reports.txt results=$build/oclgrind-results.txt status=0
    oclgrind --data-races "$build/bin/$1" --gtest_filter="$2" 2>"$reports" | tee "$results" || status=$?
    if grep --invert-match --extended-regexp '^[0-9]+ warnings? generated\.$' "$reports" >&2; then
        echo "Oclgrind reported the errors above." >&2
        return 1
    fi
    if ! grep --quiet --fixed-strings '[       OK ]' "$results"; then
        echo "No test passed under Oclgrind." >&2
        return 1
    fi
    return "$status"
}

"$root/scripts/build.sh"
install_test_packages
install_packages oclgrind
spare_second_builds

# Oclgrind takes the portable GPU kernels, on one core, while the driver compiles its own on the other.
(
    run_under_oclgrind xmcl_test_runtime '*PortableGpu*'
    run_under_oclgrind opencv_test_xmcl \
        '*ClassifierScores*:*DetectorHead.decodes*:*ImageChannels*:*ImageFit*:*Crops*:*Segmenter*:*instance_masks'
) >"$build/oclgrind.log" 2>&1 &
status=0
GTEST_FILTER='-*PortableGpu*' run_tests "$build" "$root/test" || status=$?
wait $! || status=$?
cat "$build/oclgrind.log"
exit "$status"
