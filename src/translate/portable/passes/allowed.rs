//! What is known to survive the passes and naga. Everything else is refused by name.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields};
use rspirv::dr::Instruction;
use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, Op, StorageClass};

#[rustfmt::skip]
const OPERATIONS: &[Op] = {
    use Op::*;
    &[
        Function, FunctionParameter, FunctionEnd, FunctionCall, Label, Phi, LoopMerge, SelectionMerge, Branch,
        BranchConditional, Switch, Return, ReturnValue, Unreachable, Undef, Variable, Load, Store, CopyMemory,
        CopyObject, CopyLogical, AccessChain, InBoundsAccessChain, ArrayLength, VectorExtractDynamic,
        VectorInsertDynamic, VectorShuffle, CompositeConstruct, CompositeExtract, CompositeInsert, Transpose,
        ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, UConvert, SConvert, FConvert, Bitcast, SNegate, FNegate,
        IAdd, FAdd, ISub, FSub, IMul, FMul, UDiv, SDiv, FDiv, UMod, SRem, SMod, FRem, FMod, VectorTimesScalar,
        MatrixTimesScalar, VectorTimesMatrix, MatrixTimesVector, MatrixTimesMatrix, OuterProduct, Dot, IAddCarry,
        ISubBorrow, UMulExtended, SMulExtended, SDot, UDot, SUDot, SDotAccSat, UDotAccSat, SUDotAccSat,
        ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr, BitwiseXor, BitwiseAnd, Not,
        BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse, BitCount, Any, All, IsNan, IsInf,
        LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd, LogicalNot, Select, IEqual, INotEqual, UGreaterThan,
        SGreaterThan, UGreaterThanEqual, SGreaterThanEqual, ULessThan, SLessThan, ULessThanEqual, SLessThanEqual,
        FOrdEqual, FUnordEqual, FOrdNotEqual, FUnordNotEqual, FOrdLessThan, FUnordLessThan, FOrdGreaterThan,
        FUnordGreaterThan, FOrdLessThanEqual, FUnordLessThanEqual, FOrdGreaterThanEqual, FUnordGreaterThanEqual,
        ControlBarrier, MemoryBarrier, AtomicLoad, AtomicStore, AtomicExchange, AtomicCompareExchange,
        AtomicIIncrement, AtomicIDecrement, AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin, AtomicSMax, AtomicUMax,
        AtomicAnd, AtomicOr, AtomicXor, AtomicFAddEXT, GroupNonUniformElect, GroupNonUniformAll, GroupNonUniformAny,
        GroupNonUniformAllEqual, GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst, GroupNonUniformBallot,
        GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown,
        GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul, GroupNonUniformFMul, GroupNonUniformSMin,
        GroupNonUniformUMin, GroupNonUniformFMin, GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax,
        GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor, SampledImage, Image,
        ImageSampleExplicitLod, ImageFetch, ImageRead, ImageWrite, ImageQuerySize, ImageQuerySizeLod,
        QuantizeToF16, GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor,
        GroupNonUniformInverseBallot, GroupNonUniformBallotBitExtract, GroupNonUniformBallotBitCount,
        GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB,
    ]
};

#[rustfmt::skip]
const FUNCTIONS: &[Glsl] = {
    use Glsl::*;
    &[
        Round, RoundEven, Trunc, FAbs, SAbs, FSign, SSign, Floor, Ceil, Fract, Radians, Degrees, Sin, Cos, Tan, Asin,
        Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Atan2, Pow, Exp, Log, Exp2, Log2, Sqrt, InverseSqrt,
        Determinant, MatrixInverse, Modf, ModfStruct, FMin, UMin, SMin, FMax, UMax, SMax, FClamp, UClamp, SClamp,
        FMix, Step, SmoothStep, Fma, Frexp, FrexpStruct, Ldexp, PackSnorm4x8, PackUnorm4x8, PackSnorm2x16,
        PackUnorm2x16, PackHalf2x16, UnpackSnorm2x16, UnpackUnorm2x16, UnpackHalf2x16, UnpackSnorm4x8,
        UnpackUnorm4x8, Length, Distance, Cross, Normalize, FaceForward, Reflect, Refract, FindILsb, FindSMsb,
        FindUMsb, NMin, NMax, NClamp, PackDouble2x32, UnpackDouble2x32,
    ]
};

pub fn check_types(m: &Editor) -> Result<()> {
    use Op::*;
    for global in &m.globals {
        let is_address = global.word(0) == StorageClass::PhysicalStorageBuffer as u32;
        match global.op() {
            TypeForwardPointer if m.is_for_metal => {}
            TypeForwardPointer => return refuse("device addresses (bufferDeviceAddress)"),
            TypePointer if is_address && !m.is_for_metal => return refuse("device addresses (bufferDeviceAddress)"),
            TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV => {
                return refuse("cooperative matrices (cooperativeMatrix)");
            }
            TypeInt if matches!(global.word(0), 8 | 16 | 32 | 64) => {}
            TypeFloat if matches!(global.word(0), 16 | 32 | 64) && global.operands.len() == 1 => {}
            TypeVector if matches!(global.word(1), 2..=4) => {}
            TypeVoid | TypeBool | TypeMatrix | TypeArray | TypeRuntimeArray | TypeStruct | TypePointer
            | TypeFunction | TypeImage | TypeSampler | TypeSampledImage => {}
            Variable => check_variable(m, global)?,
            op if global.result_type.is_none() => return refuse(&format!("this Op{op:?}")),
            _ => {}
        }
    }
    Ok(())
}

/// For each `OpCompositeInsert`, naga writes out every part of each composite on the way.
pub fn check_inserts(m: &Editor) -> Result<()> {
    let mut parts = 0;
    for insert in m.code.iter().filter(|it| it.op() == Op::CompositeInsert) {
        insert.words_from(2).into_iter().fold(insert.ty(), |ty, index| {
            parts += u64::from(m.part_count(ty));
            m.part_type(ty, index)
        });
    }
    check_parts("OpCompositeInsert would copy", parts)
}

/// WGSL and MSL spell out a constant wherever it is used.
pub fn check_constant_uses(m: &Editor) -> Result<()> {
    let mut sizes = naga::FastHashMap::<u32, u64>::default();
    for constant in m.globals.iter().filter(|global| global.op() == Op::ConstantComposite) {
        let parts = constant.words_from(0).into_iter().map(|part| sizes.get(&part).copied().unwrap_or(1));
        sizes.insert(constant.id(), parts.fold(0, u64::saturating_add));
    }
    let users = m.code.iter().chain(m.globals.iter().filter(|global| global.op() == Op::Variable));
    let used = users.flat_map(|user| &user.operands).filter_map(|operand| sizes.get(&operand.id_ref_any()?));
    check_parts("counted at each use, the constants have", used.copied().fold(0, u64::saturating_add))
}

pub fn check_parts(what: &str, parts: u64) -> Result<()> {
    let limit = crate::program::limits::CONSTANT_PARTS as u64;
    ensure!(parts <= limit, ResourceExhausted, "{what} {parts} parts; the limit is {limit}");
    Ok(())
}

fn check_variable(m: &Editor, variable: &Instruction) -> Result<()> {
    use BuiltIn::*;
    use StorageClass::{Input, Private, PushConstant, StorageBuffer, Uniform, UniformConstant, Workgroup};
    match m.class_of(variable.id()) {
        Some(Input) => match m.decoration(variable.id(), None, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            Some(GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | WorkgroupId | NumWorkgroups)
            | Some(NumSubgroups | SubgroupId | SubgroupSize | SubgroupLocalInvocationId)
            | Some(SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask) => Ok(()),
            Some(other) => refuse(&format!("the built-in {other:?}")),
            None => refuse("an input that is not a built-in"),
        },
        Some(Workgroup) if m.decoration(m.pointee(variable.id()), None, Decoration::Block).is_some() => {
            refuse("workgroup memory with a layout (workgroupMemoryExplicitLayout)")
        }
        Some(Private | PushConstant | StorageBuffer | Uniform | UniformConstant | Workgroup) => Ok(()),
        other => refuse(&format!("the storage class {:?}", other.unwrap_or(StorageClass::Generic))),
    }
}

pub fn check_code(m: &Editor) -> Result<()> {
    use Op::*;
    for instruction in &m.code {
        let op = instruction.op();
        let makes_pointer = m.op_of(instruction.ty()) == TypePointer;
        if matches!(op, PtrAccessChain | PtrEqual | PtrNotEqual | PtrDiff)
            || makes_pointer
                && !matches!(
                    op,
                    Variable | FunctionParameter | AccessChain | InBoundsAccessChain | CopyObject | ImageTexelPointer
                )
        {
            return refuse(&format!("variable pointers (variablePointers, in Op{op:?})"));
        }
        match instruction.glsl() {
            Some(function) if !FUNCTIONS.contains(&function) => return refuse(&format!("GLSL.std.450 {function:?}")),
            None if op == ImageTexelPointer && m.is_for_metal => {}
            None if !OPERATIONS.contains(&op) => return refuse(&format!("Op{op:?}")),
            _ => {}
        }
    }
    Ok(())
}

pub fn refuse<T>(what: &str) -> Result<T> {
    fail!(Unimplemented, "{what} cannot be translated; only the Vulkan back end runs this kernel")
}
