"""cv::dnn, on the CPU or on OpenCV's OpenCL device."""

import cv2

from comparison import Workload, median_ms


class OpenCVPeer:
    def __init__(self, workload: Workload, uses_opencl: bool = False) -> None:
        self._inputs = workload.inputs
        if uses_opencl:
            # Only this engine, which OpenCV 5.0 has and 5.1 lacks, runs on OpenCL.
            self._net = cv2.dnn.readNetFromONNX(str(workload.model), cv2.dnn.ENGINE_CLASSIC)  # type: ignore[attr-defined]
            self._net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
        else:
            self._net = cv2.dnn.readNetFromONNX(str(workload.model))
        self._outputs = self._net.getUnconnectedOutLayersNames()

    def run(self) -> None:
        for name, array in self._inputs.items():
            self._net.setInput(array, name)
        self._net.forward(self._outputs)

    def median_ms(self) -> float:
        return median_ms(self.run)
