#!/usr/bin/env bash
# The checks that are too slow for CI. Arguments name the steps to run; with none, all run.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

# Usage: build_and_test NAME [CMAKE_OPTION]...
build_and_test() {
    configure "$root" "$build/$1" "${@:2}"
    cmake --build "$build/$1"
    run_tests "$build/$1"
}

# Usage: refuse_libraries NAME REGEX. Fails if a program of that build loads a library that matches.
refuse_libraries() {
    local libraries
    libraries=$(ldd "$build/$1"/bin/*)
    if grep --extended-regexp "$2" <<<"$libraries" >&2; then
        echo "The $1 build must not link the libraries above." >&2
        return 1
    fi
}

# Usage: test_on_conda_driver PACKAGE [LIBRARY_FOLDER_IN_PACKAGE]...
test_on_conda_driver() (
    if ! command -v micromamba >/dev/null; then
        echo "This step needs micromamba on the PATH, to install $1 from conda-forge." >&2
        return 1
    fi
    local prefix=$build/drivers/$1
    [[ -d $prefix/etc/OpenCL/vendors ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1"
    "$root/scripts/build.sh"

    export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
    for folder in "${@:2}"; do
        export LD_LIBRARY_PATH=$prefix/$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    done
    "$build/bin/xmcl" devices
    run_tests "$build"
)

step_slow_tests() {
    "$root/scripts/build.sh"
    XMCL_BIN=$build/bin/xmcl "$venv/bin/pytest" --quiet -m slow "$root/test"
}

step_sanitizers() {
    LSAN_OPTIONS=suppressions=$root/test/support/driver_leaks.txt:print_suppressions=0 \
        UBSAN_OPTIONS=print_stacktrace=1 \
        build_and_test sanitizers -DXMCL_BUILD_PERF=OFF -DXMCL_BUILD_SAMPLES=OFF \
        -DCMAKE_CXX_FLAGS='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS' \
        -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1 -fno-omit-frame-pointer'
}

step_pocl() {
    test_on_conda_driver pocl-cpu
}

step_intel() {
    test_on_conda_driver intel-opencl-rt lib lib/intel-ocl-cpu
}

step_no_videoio() {
    build_and_test no_videoio -DXMCL_WITH_VIDEOIO=OFF
    refuse_libraries no_videoio 'libopencv_(videoio|imgcodecs)'
}

step_runtime_only() {
    build_and_test runtime_only -DXMCL_WITH_OPENCV=OFF
    refuse_libraries runtime_only libopencv
}

known=(slow_tests sanitizers pocl intel no_videoio runtime_only)
(($# > 0)) || set -- "${known[@]}"
for step in "$@"; do
    if ! declare -F "step_$step" >/dev/null; then
        echo "There is no step '$step'. The steps are: ${known[*]}" >&2
        exit 2
    fi
done

install_build_packages
install_test_packages
for step in "$@"; do
    echo "== $step"
    "step_$step"
done
