//! What a type is called, what members it has, and what kind of binding it makes.

use super::evaluate::{Evaluation, scalar};
use super::outline::{Instruction, SpirvView};
use super::words;
use crate::program::fields::Field;
use crate::program::{BindingKind, ImageFormat, ImageType, Scalar, ScalarKind};
use naga::FastHashMap;
use rspirv::spirv::{self, Decoration, Dim, Op};

impl<'a> SpirvView<'a> {
    /// The type of what a variable holds.
    pub fn held_type(self, variable: u32) -> Option<Instruction<'a>> {
        self.definition(self.type_of(variable)?.word(3))
    }

    pub fn member_names(self, structure: u32) -> FastHashMap<u32, String> {
        let names = self.notes(structure).filter(|note| note.op == Op::MemberName);
        names.map(|note| (note.word(2), words::string(note.words_from(3)))).collect()
    }

    /// The element type and count of a scalar or vector type.
    pub fn elements(self, ty: Instruction) -> Option<(Scalar, u32)> {
        Some((scalar(self, ty.result)?, if ty.op == Op::TypeVector { ty.word(3) } else { 1 }))
    }
}

impl Evaluation<'_> {
    /// A structure's members, each with its type.
    pub(in crate::program) fn members<'a>(
        &self,
        code: SpirvView<'a>,
        ty: Instruction<'a>,
    ) -> Vec<(Field, Instruction<'a>)> {
        let mut names = code.member_names(ty.result);
        let extents = if ty.op == Op::TypeStruct { self.extents(ty).unwrap_or_default() } else { Vec::new() };
        let describe = |(index, (&member, (offset, size))): (u32, (&u32, (u64, u64)))| {
            let member = code.definition(member)?;
            let field = Field {
                name: names.remove(&index).unwrap_or_default(),
                type_name: self.type_name(code, member),
                offset: offset.try_into().ok()?,
                size: size.try_into().ok()?,
                elements: code.elements(member),
                is_address: member.op == Op::TypePointer,
            };
            Some((field, member))
        };
        (0..).zip(ty.ids.iter().zip(extents)).filter_map(describe).collect()
    }

    /// The bytes at the end of a block that come after its last number, which a binding need not have.
    pub fn trailing_padding(&self, code: SpirvView, block: Instruction) -> u64 {
        self.extents(block)
            .into_iter()
            .flatten()
            .map(|(offset, size)| offset + size)
            .max()
            .unwrap_or(0)
            .saturating_sub(self.reach(code, block, None).unwrap_or(u64::MAX))
    }

    /// The offset after a type's last number. `member` is the structure and index that say how a matrix is laid out.
    fn reach(&self, code: SpirvView, ty: Instruction, member: Option<(u32, u32)>) -> Option<u64> {
        let note = |wanted: Decoration| {
            let (structure, index) = member?;
            code.member_decoration(structure, index, wanted).map(u64::from)
        };
        let inner = || code.definition(ty.word(2));
        Some(match ty.op {
            Op::TypeStruct => {
                let (index, (offset, _)) =
                    (0..).zip(self.extents(ty)?).max_by_key(|(_, (offset, size))| offset + size)?;
                offset + self.reach(code, code.definition(ty.ids[index as usize])?, Some((ty.result, index)))?
            }
            Op::TypeArray => {
                let stride = u64::from(code.decoration(ty.result, Decoration::ArrayStride)?);
                (self.number(ty.word(3))? - 1).checked_mul(stride)? + self.reach(code, inner()?, member)?
            }
            Op::TypeMatrix => {
                let ((scalar, rows), columns) = (code.elements(inner()?)?, ty.word(3));
                let (lines, length) =
                    if note(Decoration::RowMajor).is_some() { (rows, columns) } else { (columns, rows) };
                u64::from(lines - 1) * note(Decoration::MatrixStride)? + u64::from(length * u32::from(scalar.bytes))
            }
            _ => code.elements(ty).map(|(scalar, count)| u64::from(count) * u64::from(scalar.bytes))?,
        })
    }

    /// As GLSL writes it. A block that only wraps one member goes by that member's type.
    pub fn type_name<'a>(&self, code: SpirvView<'a>, mut ty: Instruction<'a>) -> String {
        const LEVELS: usize = 8;
        let mut suffix = String::new();
        for _ in 0..LEVELS {
            let is_block = || {
                [Decoration::Block, Decoration::BufferBlock].iter().any(|&it| code.decoration(ty.result, it).is_some())
            };
            let inner = match ty.op {
                Op::TypeStruct if ty.ids.len() == 1 && is_block() => ty.word(2),
                Op::TypeRuntimeArray | Op::TypeArray => {
                    suffix += &self.number(ty.word(3)).map_or("[]".into(), |length| format!("[{length}]"));
                    ty.word(2)
                }
                _ => break,
            };
            let Some(inner) = code.definition(inner) else { break };
            ty = inner;
        }
        let name = match ty.op {
            Op::TypeMatrix => code.definition(ty.word(2)).map(|column| format!("mat{}x{}", ty.word(3), column.word(3))),
            Op::TypeSampler => Some("sampler".into()),
            Op::TypeImage | Op::TypeSampledImage => image_kind(code, ty).ok().map(image_name),
            Op::TypeStruct => Some(code.name(ty.result)).filter(|name| !name.is_empty()),
            _ => code.elements(ty).map(number_name),
        };
        name.map(|name| name + &suffix).unwrap_or_default()
    }
}

fn number_name((Scalar { kind, bytes }, count): (Scalar, u32)) -> String {
    let (word, letter, plain) = match kind {
        ScalarKind::Bool => ("bool", "b", "b"),
        ScalarKind::Signed => ("int", "i", "i"),
        ScalarKind::Unsigned => ("uint", "u", "u"),
        ScalarKind::Float => ("float", "f", ""),
    };
    match (u32::from(bytes) * 8, count) {
        (32, 1) => word.into(),
        (32, _) => format!("{plain}vec{count}"),
        (bits, 1) => format!("{word}{bits}_t"),
        (bits, _) => format!("{letter}{bits}vec{count}"),
    }
}

fn image_name(kind: BindingKind) -> String {
    let (word, image, is_buffer) = match kind {
        BindingKind::SampledImage(image) => ("texture", image, false),
        BindingKind::CombinedImage(image) => ("sampler", image, false),
        BindingKind::StorageImage(image) => ("image", image, false),
        BindingKind::UniformTexels(image) => ("texture", image, true),
        BindingKind::StorageTexels(image) => ("image", image, true),
        _ => return String::new(),
    };
    let prefix = match image.texel {
        ScalarKind::Signed => "i",
        ScalarKind::Unsigned => "u",
        _ => "",
    };
    let shape = if is_buffer { "Buffer".into() } else { format!("{}D", image.dimensions) };
    format!("{prefix}{word}{shape}{}", if image.arrayed { "Array" } else { "" })
}

/// The binding that an `OpTypeImage` or `OpTypeSampledImage` makes, or else what it is.
pub fn image_kind(code: SpirvView, ty: Instruction) -> Result<BindingKind, String> {
    let is_combined = ty.op == Op::TypeSampledImage;
    let image = if is_combined { code.definition(ty.word(2)).ok_or("an image without a type")? } else { ty };
    let dim = Dim::from_u32(image.word(3));
    let dimensions = match dim {
        _ if image.word(4) == 1 => return Err("a depth image".into()),
        _ if image.word(6) != 0 => return Err("a multisampled image".into()),
        Some(Dim::Dim1D | Dim::DimBuffer) => 1,
        Some(Dim::Dim2D) => 2,
        Some(Dim::Dim3D) => 3,
        Some(Dim::DimCube) => return Err("a cube image".into()),
        _ => return Err("an attachment or a rectangle image".into()),
    };
    let texel = scalar(code, image.word(2)).filter(|texel| texel.bytes == 4);
    let texel = texel.ok_or("an image that is not read as 32-bit numbers")?.kind;
    let described = ImageType { dimensions, arrayed: image.word(5) != 0, texel, format: format(image.word(8))? };
    Ok(match (dim == Some(Dim::DimBuffer), image.word(7) == 2) {
        (true, true) => BindingKind::StorageTexels(described),
        (true, false) => BindingKind::UniformTexels(described),
        (false, true) => BindingKind::StorageImage(described),
        (false, false) if is_combined => BindingKind::CombinedImage(described),
        (false, false) => BindingKind::SampledImage(described),
    })
}

fn format(number: u32) -> Result<Option<ImageFormat>, String> {
    let Some(format) = spirv::ImageFormat::from_u32(number).filter(|&format| format != spirv::ImageFormat::Unknown)
    else {
        return Ok(None);
    };
    // SPIR-V's names are GLSL's in another case.
    let name = format!("{format:?}").replace("Snorm", "_snorm");
    ImageFormat::from_name(&name).map(Some).map_err(|_| format!("an image of format {format:?}"))
}
