//! Single instructions that naga's SPIR-V has wrong, or lacks.

use super::settings::Settings;
use crate::program::spirv::words::{self, HEADER_WORDS, instruction};
use naga::FastHashSet;
use rspirv::spirv::{Capability, Decoration, ImageFormat, Op, StorageClass};

/// Sets of types, which also hold the values that are loaded as those types or passed as them.
#[derive(Default)]
struct Survey {
    storage_images: FastHashSet<u32>,
    without_format: FastHashSet<u32>,
    with_16_bits: FastHashSet<u32>,
    storage_buffers: FastHashSet<u32>,
    capabilities: Vec<Capability>,
}

impl Survey {
    fn observe(&mut self, line: &[u32], is_unknown: impl Fn(u32) -> bool) {
        let Some(op) = words::opcode(line) else { return };
        match (op, line) {
            (Op::TypeImage, &[_, id, _, _, _, _, _, 2, format]) => {
                self.storage_images.insert(id);
                self.without_format.extend(is_unknown(format).then_some(id));
            }
            (Op::Load | Op::FunctionParameter, &[_, ty, id, ..]) => {
                for set in [&mut self.storage_images, &mut self.without_format] {
                    set.extend(set.contains(&ty).then_some(id));
                }
            }
            (Op::ImageRead, &[_, _, _, image, ..]) if self.without_format.contains(&image) => {
                self.capabilities.push(Capability::StorageImageReadWithoutFormat);
            }
            (Op::ImageWrite, &[_, image, ..]) if self.without_format.contains(&image) => {
                self.capabilities.push(Capability::StorageImageWriteWithoutFormat);
            }
            (Op::Variable, &[_, _, id, class, ..]) if class == StorageClass::StorageBuffer as u32 => {
                self.storage_buffers.insert(id);
            }
            (Op::TypeInt | Op::TypeFloat, &[_, id, 16, ..]) => drop(self.with_16_bits.insert(id)),
            (Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct, &[_, id, ref rest @ ..]) => {
                let parts = if op == Op::TypeStruct { rest } else { &rest[..1] };
                self.with_16_bits.extend(parts.iter().any(|part| self.with_16_bits.contains(part)).then_some(id));
            }
            (Op::TypePointer, &[_, _, class, target])
                if class == StorageClass::PushConstant as u32 && self.with_16_bits.contains(&target) =>
            {
                self.capabilities.push(Capability::StoragePushConstant16);
            }
            _ => {}
        }
    }
}

pub fn run(module: &[u32], settings: &Settings) -> Vec<u32> {
    let unknown = ImageFormat::Unknown as u32;
    let is_unknown = |format| format == unknown || settings.unknown_formats.iter().any(|&it| it as u32 == format);
    let (mut survey, mut mended) = (Survey::default(), module[..HEADER_WORDS].to_vec());
    words::instructions(module).for_each(|line| survey.observe(line, is_unknown));
    survey.capabilities.sort();
    survey.capabilities.dedup();
    mended.extend(survey.capabilities.iter().flat_map(|&it| instruction(Op::Capability, &[it as u32])));
    for line in words::instructions(module) {
        match (words::opcode(line), line) {
            (Some(Op::TypeImage), [head @ .., format]) if is_unknown(*format) => {
                mended.extend([head, &[unknown]].concat())
            }
            // naga asks for a storage image's layers at a level of detail.
            (Some(Op::ImageQuerySizeLod), &[_, ty, id, image, _]) if survey.storage_images.contains(&image) => {
                mended.extend(instruction(Op::ImageQuerySize, &[ty, id, image]));
            }
            (Some(Op::Decorate), &[_, id, what, _])
                if settings.is_aliased
                    && what == Decoration::Binding as u32
                    && survey.storage_buffers.contains(&id) =>
            {
                mended.extend([line, &instruction(Op::Decorate, &[id, Decoration::Aliased as u32])].concat());
            }
            _ => mended.extend(line),
        }
    }
    mended
}
