#!/usr/bin/env bash
# Builds the module inside OpenCV's source tree, as opencv_contrib does, and runs its tests and its perf tests.
# It also compiles OpenCV's Python bindings and imports the module through them.
# Arguments are options for CMake.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
source "$root/scripts/opencv_source.sh"

opencv_build=$build/contrib

install_runtime_packages
install_packages pkg-config libjpeg-dev libpng-dev libavcodec-dev libavformat-dev libswscale-dev \
    python3-dev python3-numpy
install_opencv_data

# Relative paths let ccache reuse OpenCV's objects in another build folder.
export CCACHE_BASEDIR=$build
configure_opencv "$opencv_build" -DOPENCV_EXTRA_MODULES_PATH="$root/modules" -DBUILD_LIST=xmcl,ts,python3 \
    -DPYTHON_DEFAULT_EXECUTABLE=/usr/bin/python3 -DPYTHON3_EXECUTABLE=/usr/bin/python3 "$@"
# The Python generator exits with 0 even on a type that it cannot convert. Only compiling its output finds those.
cmake --build "$opencv_build" --target opencv_test_xmcl opencv_perf_xmcl opencv_python3

spare_second_builds
"$opencv_build/bin/opencv_test_xmcl"
"$opencv_build/bin/opencv_perf_xmcl" --perf_min_samples=10 --perf_force_samples=10
PYTHONPATH=$opencv_build/lib/python3 /usr/bin/python3 -c \
    'import cv2; print("Devices seen from Python:", len(cv2.xmcl.getDevices()))'
