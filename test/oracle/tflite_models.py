"""Writes small TFLite models, and gets LiteRT's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType


@dataclass(frozen=True)
class Tensor:
    """A constant if it has contents. A result's shape is left for the runtime to find."""

    dtype: Any = np.float32
    shape: Sequence[int] = ()
    contents: np.ndarray | None = None
    scales: Sequence[float] = ()
    zero_point: int = 0
    axis: int = 0
    sparsity: Any = None


def constant(contents: np.ndarray, **quantization: Any) -> Tensor:
    return Tensor(contents.dtype, contents.shape, contents, **quantization)


def sparse(matrix: np.ndarray, block: int) -> Tensor:
    """Stores only the runs of `block` columns that are not all zero."""
    blocks = matrix.reshape(len(matrix), -1, block)
    kept = blocks.any(axis=2)
    listed = schema.DimensionMetadataT(
        format=schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=schema.SparseIndexVector.Uint16Vector,
        arraySegments=schema.Uint16VectorT([0, *kept.sum(axis=1).cumsum().tolist()]),
        arrayIndicesType=schema.SparseIndexVector.Uint8Vector,
        arrayIndices=schema.Uint8VectorT(kept.nonzero()[1].tolist()),
    )
    levels = [schema.DimensionMetadataT(denseSize=len(matrix)), listed, schema.DimensionMetadataT(denseSize=block)]
    sparsity = schema.SparsityParametersT(traversalOrder=[0, 1, 2], blockMap=[1], dimMetadata=levels)
    return Tensor(matrix.dtype, matrix.shape, blocks[kept], sparsity=sparsity)


def options(kind: str, **fields: Any) -> Any:
    table = getattr(schema, f"{kind}OptionsT")()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


class ModelWriter:
    """Tensors are known by their indices. The model has one input, named x."""

    def __init__(self, source: Tensor) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()])
        self.input = self.tensor(source)
        self.graph.tensors[self.input].name = "x"

    def tensor(self, tensor: Tensor) -> int:
        index = len(self.graph.tensors)
        element_type = getattr(schema.TensorType, np.dtype(tensor.dtype).name.upper())
        table = schema.TensorT(name=f"t{index}", shape=list(tensor.shape), type=element_type, sparsity=tensor.sparsity)
        if tensor.contents is not None:
            table.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(data=np.frombuffer(tensor.contents.tobytes(), np.uint8)))
        if len(tensor.scales) > 0:
            table.quantization = schema.QuantizationParametersT(
                scale=list(tensor.scales),
                zeroPoint=[tensor.zero_point] * len(tensor.scales),
                quantizedDimension=tensor.axis,
            )
        self.graph.tensors.append(table)
        return index

    def add(self, name: str, inputs: Sequence[int | Tensor], results: Sequence[Tensor], table: Any = None) -> list[int]:
        """A name that is not a built-in operator's is a custom one's, whose options are bytes."""
        builtin = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        operator = schema.OperatorT(
            opcodeIndex=len(self.model.operatorCodes),
            inputs=[self.tensor(operand) if isinstance(operand, Tensor) else operand for operand in inputs],
            outputs=[self.tensor(result) for result in results],
        )
        code = schema.OperatorCodeT(builtinCode=builtin, deprecatedBuiltinCode=min(builtin, 127))
        # LiteRT has no first version of this one.
        code.version = 2 if name == "BROADCAST_TO" else 1
        if builtin == schema.BuiltinOperator.CUSTOM:
            code.customCode, operator.customOptions = name, list(table or b"")
        elif table is not None:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(table).__name__.removesuffix("T"))
            operator.builtinOptions = table
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return operator.outputs

    def finish(self, outputs: Sequence[int]) -> bytes:
        self.graph.inputs, self.graph.outputs = [self.input], list(outputs)
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def litert_outputs(model: bytes, inputs: Mapping[str, np.ndarray], delegate: bool = False) -> list[np.ndarray]:
    """The XNNPACK delegate needs every shape to be declared, but it alone has MediaPipe's custom operator."""
    kernels = OpResolverType.AUTO if delegate else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for details in interpreter.get_input_details():
        interpreter.set_tensor(details["index"], inputs[details["name"]])
    interpreter.invoke()
    return [np.asarray(interpreter.get_tensor(details["index"])) for details in interpreter.get_output_details()]
