# shellcheck shell=bash
# Set-up that the scripts share, on Debian 12. Source it; it changes no directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath --canonicalize-missing "${XMCL_BUILD_DIR:-$root/build}")
venv=$build/venv
opencv_data=/usr/share/doc/opencv-doc/examples/data

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export XMCL_CACHE_DIR=${XMCL_CACHE_DIR:-$build/program-cache}
if [[ -d $root/../shared ]]; then
    export XMCL_TEST_DATA=${XMCL_TEST_DATA:-$(realpath "$root/../shared")}
fi

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

apt_install() {
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

# Installs Debian packages. Needs neither root nor a network once they are all there.
install_packages() {
    local states
    states=$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort --unique) || true
    if [[ $states != installed ]]; then
        apt_install "$@"
    fi
}

# Debian's slim images tell dpkg to leave out /usr/share/doc, so the package may be installed without its videos.
install_opencv_data() {
    if [[ ! -f $opencv_data/vtest.avi ]]; then
        apt_install --reinstall -o 'Dpkg::Options::=--path-include=/usr/share/doc/opencv-doc/*' opencv-doc
    fi
}

# The tools and libraries that the runtime needs in either build, and an OpenCL driver that runs on any CPU.
install_runtime_packages() {
    install_packages g++ cmake ninja-build ccache ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd \
        libfmt-dev libxxhash-dev libprotozero-dev nlohmann-json3-dev libflatbuffers-dev flatbuffers-compiler zlib1g-dev
}

install_build_packages() {
    install_runtime_packages
    install_packages libopencv-dev libcli11-dev libgtest-dev libgmock-dev libbenchmark-dev
}

# Usage: pip_install PYTHON_ENVIRONMENT REQUIREMENTS_FILE_IN_SCRIPTS
pip_install() {
    "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/scripts/$2"
}

# Installs one of the requirements files in scripts/, given by name, into $venv.
install_python_packages() {
    install_packages python3-venv ca-certificates
    [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
    pip_install "$venv" "$1"
}

# Usage: configure SOURCE_FOLDER BUILD_FOLDER [CMAKE_OPTION]...
configure() {
    cmake -S "$1" -B "$2" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:3}"
}

install_test_packages() {
    install_packages clinfo
    install_opencv_data
    install_python_packages requirements.txt
}

# Most of the tests' time is PoCL's compiler, which would build each kernel a second time for its grid.
spare_second_builds() {
    export POCL_WORK_GROUP_SPECIALIZATION=0
}

# Usage: run_tests BUILD_FOLDER PYTHON_TEST_PATH... Runs all the C++ tests, and the Python tests at those paths.
run_tests() {
    GTEST_BRIEF=1 ctest --test-dir "$1" --parallel "$(nproc)" --verbose --no-tests=error &&
        XMCL_BIN=$1/bin/xmcl "$venv/bin/pytest" --quiet "${@:2}"
}
