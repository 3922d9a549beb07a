//! For each type of number, a kernel that stores `a * b + a`. It is SPIR-V, since WGSL has no 8-bit integers.

use halyard::Result;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, StorageClass,
};

#[derive(Clone, Copy)]
pub struct Number {
    pub name: &'static str,
    bits: u32,
    is_float: bool,
    capabilities: &'static [Capability],
}

pub const ALL: [Number; 7] = {
    use Capability::*;
    [
        Number { name: "8-bit integers", bits: 8, is_float: false, capabilities: &[Int8, StorageBuffer8BitAccess] },
        Number { name: "16-bit integers", bits: 16, is_float: false, capabilities: &[Int16, StorageBuffer16BitAccess] },
        Number { name: "32-bit integers", bits: 32, is_float: false, capabilities: &[] },
        Number { name: "64-bit integers", bits: 64, is_float: false, capabilities: &[Int64] },
        Number { name: "16-bit floats", bits: 16, is_float: true, capabilities: &[Float16, StorageBuffer16BitAccess] },
        Number { name: "32-bit floats", bits: 32, is_float: true, capabilities: &[] },
        Number { name: "64-bit floats", bits: 64, is_float: true, capabilities: &[Float64] },
    ]
};

impl Number {
    /// The bytes of `a` and `b`, and those of the result, each padded to 8. Integers overflow, and floats are exact only
    /// in their full precision.
    pub fn question_and_answer(self) -> (Vec<u8>, Vec<u8>) {
        let reals = |fraction_bits: i32| {
            let a = 1.0 + 2f64.powi(2 - fraction_bits);
            [a, -3.0, -2.0 * a].into_iter()
        };
        let values: Vec<u64> = match (self.is_float, self.bits) {
            (true, 16) => reals(10).map(|real| half::f16::from_f64(real).to_bits().into()).collect(),
            (true, 32) => reals(23).map(|real| (real as f32).to_bits().into()).collect(),
            (true, _) => reals(52).map(f64::to_bits).collect(),
            (false, _) => {
                let (a, b) = (0x0123_4567_89AB_CDEFu64, 0x7654_3210_FEDC_BA97u64);
                vec![a, b, a.wrapping_mul(b).wrapping_add(a)]
            }
        };
        let bytes = |values: &[u64]| {
            let mut bytes: Vec<_> =
                values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(self.bits as usize / 8)).collect();
            bytes.resize(bytes.len().max(8), 0);
            bytes
        };
        (bytes(&values[..2]), bytes(&values[2..]))
    }

    pub fn kernel(self) -> Result<Vec<u8>> {
        let words = self.assemble().map_err(|cause| error!(Internal, "{cause}"))?;
        Ok(bytemuck::cast_slice(&words).into())
    }

    fn assemble(self) -> std::result::Result<Vec<u32>, rspirv::dr::Error> {
        let mut code = Builder::new();
        code.set_version(1, 3);
        [Capability::Shader].iter().chain(self.capabilities).for_each(|&capability| code.capability(capability));
        if self.bits == 8 {
            code.extension("SPV_KHR_8bit_storage");
        }
        code.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
        let (void, word) = (code.type_void(), code.type_int(32, 0));
        let number = if self.is_float { code.type_float(self.bits, None) } else { code.type_int(self.bits, 0) };
        let array = code.type_runtime_array(number);
        let block = code.type_struct([array]);
        code.decorate(array, Decoration::ArrayStride, [Operand::LiteralBit32(self.bits / 8)]);
        code.decorate(block, Decoration::Block, []);
        code.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        let [to_block, to_number] = [block, number].map(|ty| code.type_pointer(None, StorageClass::StorageBuffer, ty));
        let [input, output] = [0, 1].map(|binding| {
            let buffer = code.variable(to_block, None, StorageClass::StorageBuffer, None);
            code.decorate(buffer, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
            code.decorate(buffer, Decoration::Binding, [Operand::LiteralBit32(binding)]);
            buffer
        });
        let [zero, one] = [0, 1].map(|value| code.constant_bit32(word, value));
        let signature = code.type_function(void, []);
        let main = code.begin_function(void, None, FunctionControl::NONE, signature)?;
        code.begin_block(None)?;
        let mut load = |index| {
            let pointer = code.access_chain(to_number, None, input, [zero, index])?;
            code.load(number, None, pointer, None, [])
        };
        let (a, b) = (load(zero)?, load(one)?);
        let result = if self.is_float {
            code.f_mul(number, None, a, b).and_then(|product| code.f_add(number, None, product, a))
        } else {
            code.i_mul(number, None, a, b).and_then(|product| code.i_add(number, None, product, a))
        }?;
        let pointer = code.access_chain(to_number, None, output, [zero, zero])?;
        code.store(pointer, result, None, [])?;
        code.ret()?;
        code.end_function()?;
        code.entry_point(ExecutionModel::GLCompute, main, "main", []);
        code.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);
        Ok(code.module().assemble())
    }
}
