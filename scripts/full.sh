#!/usr/bin/env bash
# The checks that are too slow for CI. Arguments name the steps to run; with none, all run.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
source "$root/scripts/opencv_source.sh"

command_tests=$root/test/cli
network_tests=$root/test/oracle/test_networks.py

# Usage: build_variant NAME [CMAKE_OPTION]...
build_variant() {
    configure "$root" "$build/$1" "${@:2}"
    cmake --build "$build/$1"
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

# Usage: require_passes LOG COMMAND... Runs GoogleTest, and fails if any test skips or none passes.
require_passes() {
    "${@:2}" | tee "$1"
    ! grep --quiet --fixed-strings '[  SKIPPED ]' "$1" && grep --quiet --fixed-strings '[       OK ]' "$1"
}

# Usage: install_from_conda_forge FOLDER PACKAGE...
install_from_conda_forge() {
    local record=$1/xmcl-packages.txt packages=${*:2}
    if [[ -f $record && $(<"$record") == "$packages" ]]; then
        return
    fi
    if ! command -v micromamba >/dev/null; then
        echo "This step needs micromamba on the PATH, to install $packages from conda-forge." >&2
        return 1
    fi
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}"
    echo "$packages" >"$record"
}

# Usage: test_on_conda_driver PACKAGE [LIBRARY_FOLDER_IN_PACKAGE]...
test_on_conda_driver() (
    local prefix=$build/drivers/$1
    install_from_conda_forge "$prefix" "$1"
    "$root/scripts/build.sh"

    export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
    for folder in "${@:2}"; do
        export LD_LIBRARY_PATH=$prefix/$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    done
    "$build/bin/xmcl" devices
    # Only these drivers have fine-grain system SVM, so a skip must not pass here.
    require_passes "$prefix/svm.txt" "$build/bin/opencv_test_xmcl" --gtest_filter='*Xmcl_SharedMemory.*/3'
    run_tests "$build" "$command_tests" "$network_tests"
)

step_slow_tests() {
    # PyPI's PyTorch would bring gigabytes of CUDA libraries.
    local environment=$build/torch
    install_from_conda_forge "$environment" python=3.11 pip pytorch-cpu torchvision
    pip_install "$environment" requirements-exports.txt
    # Their tests would only skip if they were missing.
    "$environment/bin/python" -c 'import onnxscript, timm, torchvision, transformers'
    "$root/scripts/build.sh"
    XMCL_BIN=$build/bin/xmcl XMCL_EXPORT_DIR=${XMCL_EXPORT_DIR:-$build/exports} \
        "$environment/bin/pytest" --quiet -m slow "$root/test"
    OPENCL_LAYERS=$build/lib/libxmcl_test_layer.so require_passes "$build/slow-results.txt" \
        "$build/bin/opencv_test_xmcl" --gtest_also_run_disabled_tests --gtest_filter='*.DISABLED_*'
}

step_sanitizers() {
    build_variant sanitizers -DXMCL_BUILD_PERF=OFF -DCMAKE_C_FLAGS=-fsanitize=address,undefined \
        -DCMAKE_CXX_FLAGS='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS' \
        -DCMAKE_CXX_FLAGS_RELEASE='-O1 -g1 -fno-omit-frame-pointer'
    LSAN_OPTIONS=suppressions=$root/test/support/driver_leaks.txt:print_suppressions=0 \
        UBSAN_OPTIONS=print_stacktrace=1 \
        run_tests "$build/sanitizers" "$command_tests" "$network_tests"
}

step_pocl() {
    test_on_conda_driver pocl-cpu
}

step_intel() {
    test_on_conda_driver intel-opencl-rt lib lib/intel-ocl-cpu
}

step_opencv_svm() {
    # The core that is built here takes the place of Debian's, whose version it has.
    local core=$build/opencv-svm
    configure_opencv "$core" -DBUILD_LIST=core,imgproc -DWITH_OPENCL_SVM=ON -DBUILD_TESTS=OFF -DBUILD_PERF_TESTS=OFF \
        -DCMAKE_CXX_FLAGS=-DCL_EXT_SUFFIX__VERSION_1_2= -DCMAKE_CXX_FLAGS_RELEASE=-O0
    cmake --build "$core" --target opencv_core
    "$root/scripts/build.sh"
    # OpenCV's mask: coarse-grain alone, and then every kind.
    for kinds in 1 15; do
        LD_LIBRARY_PATH=$core/lib OPENCV_OPENCL_SVM_CAPABILITIES_MASK=$kinds require_passes "$core/results.txt" \
            "$build/bin/opencv_test_xmcl" --gtest_filter='Xmcl_ForeignMemory.*'
    done
}

step_two_devices() {
    "$root/scripts/build.sh"
    POCL_DEVICES='pthread pthread' require_passes "$build/two-devices.txt" \
        "$build/bin/opencv_test_xmcl" --gtest_filter='*several_devices*'
}

step_no_videoio() {
    build_variant no_videoio -DXMCL_WITH_VIDEOIO=OFF
    refuse_libraries no_videoio 'libopencv_(videoio|imgcodecs)'
    run_tests "$build/no_videoio" "$command_tests"
}

step_runtime_only() {
    build_variant runtime_only -DXMCL_WITH_OPENCV=OFF
    refuse_libraries runtime_only libopencv
    run_tests "$build/runtime_only" "$command_tests"
}

known=(slow_tests sanitizers pocl intel opencv_svm two_devices no_videoio runtime_only)
(($# > 0)) || set -- "${known[@]}"
for step in "$@"; do
    if ! declare -F "step_$step" >/dev/null; then
        echo "There is no step '$step'. The steps are: ${known[*]}" >&2
        exit 2
    fi
done

install_build_packages
install_test_packages
spare_second_builds
for step in "$@"; do
    echo "== $step"
    "step_$step"
done
