//! Copies between buffers, and between buffers and images.

use super::encoder::{BufferOffset, Encoder};
use super::objects::Texture;
use crate::backend::Image;
use crate::backend::Region;
use crate::base::Result;
use std::sync::Arc;
use wgpu_hal as hal;
use wgpu_types::{self as wgt, BufferSize, BufferUses, TextureUses};

/// A copy within one buffer goes through scratch memory, this much at a time.
const BOUNCE: usize = 4 << 20;
/// What DX12 asks of the distance between an image's rows in a buffer.
const ROW_ALIGNMENT: usize = 256;

/// Bytes to copy: where from and where to, past two places, and how many.
type Span = (usize, usize, usize);

/// An image as two-dimensional slices, which are its layers or its depths.
struct Slices<'a> {
    image: &'a Image,
    /// Bytes in a row, and from one row to the next in the buffer that the device copies.
    row: usize,
    pitch: usize,
    rows: usize,
}

impl Slices<'_> {
    fn texture(&self) -> &Texture {
        self.image.handle.portable()
    }

    /// The number of each slice, and where it starts among tightly packed texels.
    fn each(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..self.image.shape.size[2]).map(|slice| (slice, slice as usize * self.rows * self.row))
    }

    /// Where each row is, tightly packed and padded.
    fn row_offsets(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).map(|row| (row * self.row, row * self.pitch))
    }

    fn copy(&self, slice: u32, texels: &BufferOffset) -> [hal::BufferTextureCopy; 1] {
        let [width, height, _] = self.image.shape.size;
        let (array_layer, z) = if self.image.shape.arrayed { (slice, 0) } else { (0, slice) };
        [hal::BufferTextureCopy {
            buffer_layout: wgt::TexelCopyBufferLayout {
                offset: texels.offset as u64,
                bytes_per_row: Some(self.pitch as u32),
                rows_per_image: Some(height),
            },
            texture_base: hal::TextureCopyBase {
                mip_level: 0,
                array_layer,
                origin: wgt::Origin3d { x: 0, y: 0, z },
                aspect: hal::FormatAspects::COLOR,
            },
            size: hal::CopyExtent { width, height, depth: 1 },
        }]
    }
}

impl Encoder {
    /// Copies between two different buffers.
    pub fn copy_spans(&mut self, source: &BufferOffset, target: &BufferOffset, spans: impl IntoIterator<Item = Span>) {
        let region = |(from, to, length): Span| {
            let (src_offset, dst_offset) = ((source.offset + from) as u64, (target.offset + to) as u64);
            Some(hal::BufferCopy { src_offset, dst_offset, size: BufferSize::new(length as u64)? })
        };
        let regions: smallvec::SmallVec<[_; 2]> = spans.into_iter().filter_map(region).collect();
        self.leave_pass();
        self.use_buffers([(&*source.buffer, BufferUses::COPY_SRC), (&*target.buffer, BufferUses::COPY_DST)]);
        // SAFETY: the recorder has checked the ranges, and the list or the encoder keeps the buffers.
        unsafe { self.raw.copy_buffer_to_buffer(&*source.buffer.raw, &*target.buffer.raw, &regions) }
    }

    pub fn copy(&mut self, source: &Region, target: &Region) -> Result<()> {
        self.note_write(target);
        let (length, source, target) = (target.length, BufferOffset::of(source), BufferOffset::of(target));
        if !Arc::ptr_eq(&source.buffer, &target.buffer) {
            self.copy_spans(&source, &target, [(0, 0, length)]);
            return Ok(());
        }
        let scratch = self.bounce(length.min(BOUNCE))?;
        for start in (0..length).step_by(BOUNCE) {
            let piece = BOUNCE.min(length - start);
            self.copy_spans(&source, &scratch, [(start, 0, piece)]);
            self.copy_spans(&scratch, &target, [(0, start, piece)]);
        }
        Ok(())
    }

    /// Metal takes rows tightly packed, and could not copy rows of odd lengths apart.
    fn slices<'a>(&self, image: &'a Image) -> Slices<'a> {
        let row = image.shape.size[0] as usize * image.shape.format.size();
        let is_metal = self.shared.exposed.backend() == wgt::Backend::Metal;
        let pitch = if is_metal { row } else { row.next_multiple_of(ROW_ALIGNMENT) };
        Slices { image, row, pitch, rows: image.shape.size[1] as usize }
    }

    /// Scratch memory for one slice, if rows need padding.
    fn padded(&mut self, slices: &Slices) -> Result<Option<BufferOffset>> {
        (slices.pitch != slices.row).then(|| self.bounce(slices.pitch * slices.rows)).transpose()
    }

    fn write_slice(&mut self, slices: &Slices, slice: u32, texels: &BufferOffset) {
        self.leave_pass();
        self.use_buffers([(&*texels.buffer, BufferUses::COPY_SRC)]);
        self.use_texture(slices.texture(), TextureUses::COPY_DST);
        // SAFETY: the buffer holds a whole slice, with rows as far apart as the API asks.
        unsafe {
            self.raw.copy_buffer_to_texture(&*texels.buffer.raw, &*slices.texture().raw, &slices.copy(slice, texels))
        }
    }

    /// wgpu-hal cannot clear an image, so zeros are copied to it.
    pub fn clear_image(&mut self, image: &Image) -> Result<()> {
        let slices = self.slices(image);
        let length = (slices.pitch * slices.rows).next_multiple_of(4);
        let zeros = self.scratch(length)?;
        self.leave_pass();
        self.use_buffers([(&*zeros.buffer, BufferUses::COPY_DST)]);
        // SAFETY: the range is aligned, and inside the buffer.
        unsafe { self.raw.clear_buffer(&*zeros.buffer.raw, zeros.offset as u64..(zeros.offset + length) as u64) };
        slices.each().for_each(|(slice, _)| self.write_slice(&slices, slice, &zeros));
        Ok(())
    }

    pub fn copy_to_image(&mut self, texels: &Region, image: &Image) -> Result<()> {
        let slices = self.slices(image);
        let padded = self.padded(&slices)?;
        for (slice, start) in slices.each() {
            let packed = BufferOffset::of(texels).plus(start);
            if let Some(padded) = &padded {
                self.copy_spans(&packed, padded, slices.row_offsets().map(|(from, to)| (from, to, slices.row)));
            }
            self.write_slice(&slices, slice, padded.as_ref().unwrap_or(&packed));
        }
        Ok(())
    }

    pub fn copy_from_image(&mut self, image: &Image, texels: &Region) -> Result<()> {
        let slices = self.slices(image);
        let padded = self.padded(&slices)?;
        self.note_write(texels);
        self.leave_pass();
        self.use_texture(slices.texture(), TextureUses::COPY_SRC);
        for (slice, start) in slices.each() {
            let packed = BufferOffset::of(texels).plus(start);
            let target = padded.as_ref().unwrap_or(&packed);
            self.use_buffers([(&*target.buffer, BufferUses::COPY_DST)]);
            let (texture, copy) = (&*slices.texture().raw, slices.copy(slice, target));
            // SAFETY: as in `write_slice`.
            unsafe { self.raw.copy_texture_to_buffer(texture, TextureUses::COPY_SRC, &*target.buffer.raw, &copy) };
            if let Some(padded) = &padded {
                self.copy_spans(padded, &packed, slices.row_offsets().map(|(to, from)| (from, to, slices.row)));
            }
        }
        Ok(())
    }
}
