"""Small SPIR-V kernels, written as clspv and IREE write them: every integer type is unsigned."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field

GROUP = 64


@dataclass
class Case:
    """A kernel, the bytes of its buffers, and what a model on the host says that binding 1 becomes."""

    name: str
    text: str
    invocations: int
    buffers: list[bytes]
    expected: bytes
    describe: Callable[[int], str] = "word {}".format
    constants: list[int] = field(default_factory=list)
    optimize: list[str] = field(default_factory=list)
    has_wgsl: bool = True
    on_vulkan: bool = True
    refusal: str = ""
    # Raw Vulkan must refuse it with these words on a driver that has this workaround.
    refused_under: tuple[str, str] | None = None


def words(values: list[int]) -> bytes:
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def signed(value: int, bits: int = 32) -> int:
    value %= 1 << bits
    return value - (value >> (bits - 1) << bits)


def edges(bits: int) -> list[int]:
    top = 1 << (bits - 1)
    return [value % (1 << bits) for value in (0, 1, 2, 7, -1, -2, -6, -7, top, top - 1, top + 1, top >> 1)]


class Kernel:
    """Types are named like `u8`, `i32`, `f32x3` and `b1`. `self.index` is the invocation's number."""

    def __init__(self) -> None:
        self.capabilities = {"Shader"}
        self.extensions = {"SPV_KHR_storage_buffer_storage_class"}
        self.notes = ["OpDecorate %id BuiltIn GlobalInvocationId"]
        self.globals: dict[str, str] = {}
        self.variables: list[str] = []
        self.locals: list[str] = []
        self.code: list[str] = []
        self.count = 0
        self.variables.append(f"%id = OpVariable {self.pointer('Input', 'u32x3')} Input")
        self.index = self.op("CompositeExtract", "u32", self.op("Load", "u32x3", "%id"), 0)

    def fresh(self) -> str:
        self.count += 1
        return f"%n{self.count}"

    def declare(self, text: str) -> str:
        return self.globals.setdefault(text, self.fresh())

    def type(self, name: str) -> str:
        if name.startswith("%"):
            return name
        scalar, _, lanes = name.partition("x")
        kind, bits = scalar[0], scalar[1:]
        if lanes:
            return self.declare(f"OpTypeVector {self.type(scalar)} {lanes}")
        if kind == "b":
            return self.declare("OpTypeBool")
        if bits != "32":
            self.capabilities.add(("Float" if kind == "f" else "Int") + bits)
        return self.declare(f"OpTypeFloat {bits}" if kind == "f" else f"OpTypeInt {bits} {int(kind == 'i')}")

    def pointer(self, storage: str, name: str) -> str:
        return self.declare(f"OpTypePointer {storage} {self.type(name)}")

    def constant(self, value: int | str, name: str = "u32") -> str:
        scalar, _, lanes = name.partition("x")
        if lanes:
            return self.declare(
                f"OpConstantComposite {self.type(name)}" + f" {self.constant(value, scalar)}" * int(lanes)
            )
        return self.declare(f"OpConstant {self.type(name)} {value}")

    def array(self, element: str, stride: int, length: int = 0) -> str:
        element = self.type(element)
        text = f"OpTypeArray {element} {self.constant(length)}" if length else f"OpTypeRuntimeArray {element}"
        array = self.declare(f"{text} ; {self.fresh()}")
        self.notes.append(f"OpDecorate {array} ArrayStride {stride}")
        return array

    def structure(self, members: dict[int, str]) -> str:
        """`members` gives the type at each offset."""
        structure = self.declare(f"OpTypeStruct {' '.join(map(self.type, members.values()))} ; {self.fresh()}")
        self.notes += [f"OpMemberDecorate {structure} {at} Offset {offset}" for at, offset in enumerate(members)]
        return structure

    def variable(self, storage: str, name: str, binding: int | None = None) -> str:
        variable = self.fresh()
        self.variables.append(f"{variable} = OpVariable {self.pointer(storage, name)} {storage}")
        if storage != "Workgroup":
            self.notes.append(f"OpDecorate {name} Block")
        if binding is not None:
            self.notes += [f"OpDecorate {variable} DescriptorSet 0", f"OpDecorate {variable} Binding {binding}"]
        return variable

    def buffer(self, binding: int, element: str = "u32", stride: int = 4) -> str:
        return self.variable("StorageBuffer", self.structure({0: self.array(element, stride)}), binding)

    def local(self, name: str = "u32") -> str:
        variable = self.fresh()
        self.locals.append(f"{variable} = OpVariable {self.pointer('Function', name)} Function")
        return variable

    def do(self, op: str, *operands: object) -> None:
        self.code.append(f"Op{op} {' '.join(map(str, operands))}")

    def op(self, op: str, name: str, *operands: object) -> str:
        """An operation that starts with a dot is one of GLSL.std.450."""
        result = self.fresh()
        if op.startswith("."):
            op, operands = "ExtInst", ("%glsl", op[1:], *operands)
        self.code.append(f"{result} = Op{op} {self.type(name)} {' '.join(map(str, operands))}")
        return result

    def label(self, label: str) -> None:
        self.code.append(f"{label} = OpLabel")

    def at(self, variable: str, name: str, *path: int | str, storage: str = "StorageBuffer") -> str:
        indices = [self.constant(step) if isinstance(step, int) else step for step in path]
        return self.op("AccessChain", self.pointer(storage, name), variable, *indices)

    def cell(self, buffer: str, columns: int, column: int, name: str = "u32") -> str:
        """A pointer into this invocation's row of a table."""
        row = self.op("IMul", "u32", self.index, self.constant(columns))
        return self.at(buffer, name, 0, self.op("IAdd", "u32", row, self.constant(column)))

    def store_row(self, buffer: str, values: list[str]) -> None:
        for column, value in enumerate(values):
            self.do("Store", self.cell(buffer, len(values), column), value)

    def text(self) -> str:
        void = self.declare("OpTypeVoid")
        signature = self.declare(f"OpTypeFunction {void}")
        lines = [f"OpCapability {name}" for name in sorted(self.capabilities)]
        lines += [f'OpExtension "{name}"' for name in sorted(self.extensions)]
        lines += ['%glsl = OpExtInstImport "GLSL.std.450"', "OpMemoryModel Logical GLSL450"]
        lines += ['OpEntryPoint GLCompute %main "main" %id', f"OpExecutionMode %main LocalSize {GROUP} 1 1"]
        lines += self.notes + [f"{name} = {text}" for text, name in self.globals.items()] + self.variables
        lines += [f"%main = OpFunction {void} None {signature}", "%start = OpLabel", *self.locals, *self.code]
        return "\n".join([*lines, "OpReturn", "OpFunctionEnd", ""])
