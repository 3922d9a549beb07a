//! Images: their access, signed texels, and the operands that naga would skip or misread.

use super::allowed::refuse;
use super::buffers::slot_of;
use crate::base::Result;
use crate::program::{BindingKind, EntryPoint, ImageFormat, ScalarKind};
use crate::translate::portable::editor::{Editor, Fields, Kind, Step};
use naga::FastHashMap;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{self, Decoration, Dim, GlslStd450Op as Glsl, ImageOperands, Op, StorageClass, Word};

// The operands of `OpTypeImage`.
const DIMENSION: usize = 1;
const DEPTH: usize = 2;
const ARRAYED: usize = 3;
const MULTISAMPLED: usize = 4;
const SAMPLED: usize = 5;
const FORMAT: usize = 6;

pub fn run(m: &mut Editor, entry: &EntryPoint) -> Result<()> {
    stand_in_for_types(m, entry)?;
    let variables = m.globals.iter().filter(|global| global.op() == Op::Variable).map(Fields::id);
    for variable in variables.filter(|&id| m.class_of(id) == Some(StorageClass::UniformConstant)).collect::<Vec<_>>() {
        declare(m, variable, entry)?;
    }
    let mut images = FastHashMap::default();
    m.rewrite(|m, instruction| {
        let (op, mut image) = (instruction.op(), m.type_of(instruction.word(0)));
        match op {
            Op::ImageQuerySize | Op::ImageQuerySizeLod if is_arrayed(m, image) => {
                return refuse("the size of an image array");
            }
            Op::SampledImage => {
                images.insert(instruction.id(), instruction.word(0));
                return Ok(Step::Keep);
            }
            Op::Image => {
                let image = images.get(&instruction.word(0));
                return image.map_or_else(|| refuse("OpImage of an argument"), |&image| Ok(Step::Value(image)));
            }
            Op::ImageSampleExplicitLod => image = m.operand_of(image, 0),
            Op::ImageFetch | Op::ImageRead | Op::ImageWrite => {}
            _ => return Ok(Step::Keep),
        }
        instruction.operands[1] = Operand::IdRef(coordinates(m, image, instruction.word(1)));
        keep_only_level(m, instruction)?;
        let texel = m.shape(m.operand_of(image, 0)).lanes(4);
        if op == Op::ImageWrite {
            let value = instruction.word(2);
            let value = m.convert(Op::Bitcast, value, texel.lanes(m.shape_of(value).lanes));
            instruction.operands[2] = Operand::IdRef(value);
            return Ok(Step::Keep);
        }
        let (wanted, value) = (m.shape(instruction.ty()), m.emit_as(instruction, texel));
        let value = m.convert(Op::Bitcast, value, wanted.lanes(4));
        let lanes = m.split(value);
        Ok(Step::Value(m.join(&lanes[..wanted.lanes as usize])))
    })
}

pub fn is_arrayed(m: &Editor, image: Word) -> bool {
    m.operand_of(image, ARRAYED) == 1
}

/// The format that naga is told for a storage image that has none. It is one that the kernel does not name.
pub fn stand_in_format(entry: &EntryPoint, texel: ScalarKind) -> Result<(spirv::ImageFormat, ImageFormat)> {
    use spirv::ImageFormat::*;
    let candidates = match texel {
        ScalarKind::Signed => [Rgba32i, Rgba16i, Rgba8i, R32i],
        ScalarKind::Unsigned => [Rgba32ui, Rgba16ui, Rgba8ui, R32ui],
        _ => [Rgba32f, Rgba16f, Rgba8, R32f],
    };
    let is_named = |format| {
        entry.bindings.iter().any(|it| matches!(it.kind, BindingKind::StorageImage(it) if it.format == Some(format)))
    };
    let both = candidates.into_iter().filter_map(|it| Some((it, ImageFormat::from_name(&format!("{it:?}")).ok()?)));
    both.into_iter()
        .find(|it| !is_named(it.1))
        .map_or_else(|| refuse("an image without a format, beside so many others,"), Ok)
}

/// In MSL a texel buffer is read and written as an image of one dimension is, and only its type's name differs.
fn stand_in_for_types(m: &mut Editor, entry: &EntryPoint) -> Result<()> {
    let has_dimension =
        |dim: Dim| m.globals.iter().any(|it| it.op() == Op::TypeImage && it.word(DIMENSION) == dim as u32);
    let has_rows = has_dimension(Dim::Dim1D);
    for at in (0..m.globals.len()).filter(|&at| m.globals[at].op() == Op::TypeImage).collect::<Vec<_>>() {
        let image = &m.globals[at];
        if image.word(SAMPLED) == 2 && image.word(FORMAT) == 0 {
            let texel = match m.shape(image.word(0)).kind {
                Kind::Signed => ScalarKind::Signed,
                Kind::Unsigned => ScalarKind::Unsigned,
                _ => ScalarKind::Float,
            };
            m.globals[at].operands[FORMAT] = stand_in_format(entry, texel)?.0.into();
        }
        if m.is_for_metal && !has_rows && m.globals[at].word(DIMENSION) == Dim::DimBuffer as u32 {
            m.globals[at].operands[DIMENSION] = Dim::Dim1D.into();
        }
    }
    Ok(())
}

fn declare(m: &mut Editor, variable: Word, entry: &EntryPoint) -> Result<()> {
    let ty = m.pointee(variable);
    let operand = |index| m.operand_of(ty, index);
    match m.op_of(ty) {
        Op::TypeSampler => return Ok(()),
        Op::TypeSampledImage => return refuse("an image and its sampler in one binding, which wgpu lacks,"),
        Op::TypeImage if operand(DIMENSION) == Dim::DimBuffer as u32 => {
            return refuse("a texel buffer, which wgpu lacks,");
        }
        Op::TypeImage
            if operand(DIMENSION) <= Dim::Dim3D as u32 && operand(DEPTH) != 1 && operand(MULTISAMPLED) == 0 => {}
        _ => return refuse("a cube, depth or multisampled image, or an array of descriptors,"),
    }
    let slot = slot_of(m, variable);
    let index = entry.bindings.binary_search_by_key(&slot, |binding| Some(binding.slot));
    let (reads, writes) = index.map_or((true, false), |at| (entry.bindings[at].reads, entry.bindings[at].writes));
    if !(reads && writes) {
        let kind = if writes { Decoration::NonReadable } else { Decoration::NonWritable };
        m.decorations.insert((variable, None, kind), 0);
    }
    Ok(())
}

fn coordinates(m: &mut Editor, image: Word, given: Word) -> Word {
    let axes = m.operand_of(image, DIMENSION) as usize + 1;
    let shape = m.shape_of(given).bits(32);
    let given = m.convert(if shape.kind == Kind::Float { Op::FConvert } else { Op::UConvert }, given, shape);
    let lanes = m.split(given);
    // naga needs the type of the axes alone to be declared, even where a layer follows them.
    let position = m.join(&lanes[..axes]);
    if !is_arrayed(m, image) {
        return position;
    }
    // Vulkan rounds a layer, and naga truncates it.
    let layer = lanes[axes];
    let layer = if shape.kind == Kind::Float { m.math(Glsl::RoundEven, shape.lanes(1), &[layer]) } else { layer };
    m.op(Op::CompositeConstruct, shape.lanes(axes as u32 + 1), &[position, layer])
}

fn keep_only_level(m: &mut Editor, instruction: &mut Instruction) -> Result<()> {
    let at = if instruction.op() == Op::ImageWrite { 3 } else { 2 };
    let given = ImageOperands::from_bits_retain(instruction.word(at));
    let implied = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND | ImageOperands::NONTEMPORAL;
    let other = given - implied - ImageOperands::LOD;
    if !other.is_empty() {
        return refuse(&format!("an image operation with {other:?}"));
    }
    let level = if given.contains(ImageOperands::LOD) { instruction.word(at + 1) } else { m.word(0) };
    instruction.operands.truncate(at);
    if matches!(instruction.op(), Op::ImageFetch | Op::ImageSampleExplicitLod) {
        instruction.operands.extend([ImageOperands::LOD.into(), Operand::IdRef(level)]);
    }
    Ok(())
}
