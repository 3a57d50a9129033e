#!/usr/bin/env bash
# Builds xmcl, runs a pretrained model on a real video, and writes an annotated video into build/demo/.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

if (($# == 1 || $# > 3)); then
    echo "usage: $0 [MODEL VIDEO [PRESET]]" >&2
    exit 2
elif (($# > 0)) && [[ ! -f $1 ]]; then
    echo "There is no model file '$1'." >&2
    exit 1
fi

xmcl=$build/bin/xmcl
demo=$build/demo

# Tells the families apart by their outputs. `xmcl run` explains if the choice does not fit.
preset_for() {
    "$xmcl" inspect "$1" --json | jq --raw-output '.outputs |
        if any(.name == "kps_8") then "yunet" elif (.[0].shape | length) == 3 then "yolox" else "imagenet" end'
}

"$root/scripts/build.sh" -DXMCL_WITH_OPENCV=ON -DXMCL_WITH_VIDEOIO=ON
install_packages jq
install_opencv_data
mkdir -p "$demo"

model=${1:-$demo/resnet18.onnx}
video=${2:-$opencv_data/vtest.avi}
if (($# == 0)) && [[ ! -f $model ]]; then
    install_python_packages requirements.txt
    "$venv/bin/python" "$root/scripts/make_resnet18.py" "$model"
fi

preset=${3:-$(preset_for "$model")}
options=(--preset "$preset" --video "$demo/annotated.avi" --json "$demo/results.jsonl")
if [[ $preset == imagenet ]]; then
    options+=(--labels "$opencv_data/dnn/classification_classes_ILSVRC2012.txt")
fi

echo "Running $model on $video with the preset $preset."
"$xmcl" run "$model" "$video" "${options[@]}"
echo "Wrote $demo/annotated.avi and $demo/results.jsonl."
