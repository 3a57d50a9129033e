#!/usr/bin/env bash
# Builds the module inside OpenCV's source tree, as opencv_contrib does, and runs its tests and its perf tests.
# It also compiles OpenCV's Python bindings and imports the module through them.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

opencv_source=$build/opencv-source
opencv_build=$build/contrib

# Prints a deb-src line for each mirror of Debian 12 that apt has a list from, whatever the sources call the release.
debian_sources() {
    # shellcheck disable=SC2016 # apt expands the fields.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Created-By: Packages' 'Origin: Debian' 'Codename: bookworm' 'Component: main' | sort --unique
}

# Takes Debian's source package from the mirror that this machine uses, and leaves its apt settings alone.
fetch_opencv() (
    local work=$build/opencv-download sources
    [[ -n $(debian_sources) ]] || as_root apt-get update
    sources=$(debian_sources)
    if [[ -z $sources ]]; then
        echo "apt has no source for Debian 12's main component, from which OpenCV's source comes. Add one." >&2
        return 1
    fi
    rm -rf "$work"
    mkdir -p "$work/lists/partial" "$work/sources"
    cd "$work"
    echo "$sources" >sources/debian.list
    local options=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" source opencv
    mv opencv-*/ "$opencv_source"
    rm -rf "$work"
)

install_runtime_packages
install_packages dpkg-dev pkg-config zlib1g-dev libjpeg-dev libpng-dev libavcodec-dev libavformat-dev libswscale-dev \
    python3-dev python3-numpy
install_opencv_data
[[ -d $opencv_source ]] || fetch_opencv

# What xmcl does not use is off, to keep the build to a few minutes.
unused=(1394 ADE EIGEN GSTREAMER GTK IPP ITT JASPER LAPACK OPENCLAMDBLAS OPENCLAMDFFT OPENEXR OPENJPEG PROTOBUF
    QUIRC TIFF V4L VA VA_INTEL VTK WEBP)
options=()
for feature in "${unused[@]}"; do
    options+=("-DWITH_$feature=OFF")
done

# Relative paths let ccache reuse OpenCV's objects in another build folder.
export CCACHE_BASEDIR=$build
configure "$opencv_source" "$opencv_build" "${options[@]}" -DCMAKE_BUILD_TYPE=Release -DENABLE_CCACHE=OFF \
    -DOPENCV_EXTRA_MODULES_PATH="$root/modules" -DBUILD_LIST=xmcl,ts,python3 -DBUILD_opencv_apps=OFF -DBUILD_JAVA=OFF \
    -DCPU_DISPATCH= -DOPENCL_INCLUDE_DIR=/usr/include/CL \
    -DPYTHON_DEFAULT_EXECUTABLE=/usr/bin/python3 -DPYTHON3_EXECUTABLE=/usr/bin/python3
# The Python generator exits with 0 even on a type that it cannot convert. Only compiling its output finds those.
cmake --build "$opencv_build" --target opencv_test_xmcl opencv_perf_xmcl opencv_python3

"$opencv_build/bin/opencv_test_xmcl"
"$opencv_build/bin/opencv_perf_xmcl" --perf_min_samples=10 --perf_force_samples=10
PYTHONPATH=$opencv_build/lib/python3 /usr/bin/python3 -c \
    'import cv2; print("Devices seen from Python:", len(cv2.xmcl.getDevices()))'
