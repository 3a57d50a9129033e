# shellcheck shell=bash
# Gets and configures OpenCV's source tree. Source it after setup.sh.

opencv_source=${build:?}/opencv-source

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
    cd "$work" || exit
    echo "$sources" >sources/debian.list
    local options=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" source opencv
    mv opencv-*/ "$opencv_source"
    rm -rf "$work"
)

# Usage: configure_opencv BUILD_FOLDER [CMAKE_OPTION]...
configure_opencv() {
    install_packages dpkg-dev
    [[ -d $opencv_source ]] || fetch_opencv
    # What xmcl does not use is off, to keep the build to a few minutes.
    local feature options=()
    for feature in 1394 ADE EIGEN GSTREAMER GTK IPP ITT JASPER LAPACK OPENCLAMDBLAS OPENCLAMDFFT OPENEXR OPENJPEG \
        PROTOBUF QUIRC TIFF V4L VA VA_INTEL VTK WEBP; do
        options+=("-DWITH_$feature=OFF")
    done
    configure "$opencv_source" "$1" "${options[@]}" -DCMAKE_BUILD_TYPE=Release -DENABLE_CCACHE=OFF \
        -DBUILD_opencv_apps=OFF -DBUILD_JAVA=OFF -DCPU_DISPATCH= -DOPENCL_INCLUDE_DIR=/usr/include/CL "${@:2}"
}
