//! NumPy's `.npy` files.

use super::{Array, Element};
use crate::files;
use halyard::{Context, Result};
use npyz::{DType, Endianness, NpyHeader, Order};
use std::io::{Read, Write};
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit is 10,000.
const MAX_HEADER_BYTES: u64 = 1 << 14;
/// As in NumPy.
const MAX_AXES: usize = 64;

impl Array {
    pub fn load(path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path).map_err(|cause| files::failure("read", path, cause))?;
        Self::read(file).context(|| format!("in {}", path.display()))
    }

    pub(super) fn read(mut file: impl Read) -> Result<Self> {
        let unreadable = |cause| error!(InvalidArgument, "cannot read a .npy array: {cause}");
        let mut start = Vec::new();
        file.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        halyard::program::check_text(&start)?;
        check_header(&start)?;
        let mut rest = start.as_slice();
        let header = NpyHeader::from_reader(&mut rest).map_err(unreadable)?;
        let dtype = header.dtype();
        let DType::Plain(ty) = &dtype else { fail!(Unimplemented, "structured arrays are not supported") };
        let element = Element::find(Element::all(), &dtype.descr(), |element| {
            ty.type_char().to_str().starts_with(element.kind) && ty.num_bytes() == Some(element.size)
        })?;
        let shape: Vec<usize> = header.shape().iter().map(|&length| length.try_into().unwrap_or(usize::MAX)).collect();
        ensure!(
            shape.len() <= MAX_AXES,
            ResourceExhausted,
            "the array has {} axes; the limit is {MAX_AXES}",
            shape.len()
        );

        let (size, mut bytes) = (element.bytes_in(&shape)?, Vec::new());
        rest.chain(file).take(size as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        let found = bytes.len();
        ensure!(
            found == size,
            InvalidArgument,
            "the array is cut short: {shape:?} needs {size} bytes, and has {found}"
        );
        if ty.endianness() == Endianness::Big {
            bytes.chunks_exact_mut(element.size / element.parts()).for_each(<[u8]>::reverse);
        }
        let array = Self { element, shape, bytes };
        Ok(if header.order() == Order::Fortran { array.transposed_from_fortran() } else { array })
    }

    fn transposed_from_fortran(self) -> Self {
        let size = self.element.size;
        let elements = (0..self.bytes.len() / size).flat_map(|position| {
            let axes = self.index(position).into_iter().zip(&self.shape);
            let stored = axes.rev().fold(0, |stored, (index, length)| stored * length + index);
            &self.bytes[stored * size..][..size]
        });
        Self { bytes: elements.copied().collect(), ..self }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let written = std::fs::File::create(path).and_then(|file| self.write(file));
        written.map_err(|cause| files::failure("write", path, cause))
    }

    /// npyz writes only typed elements, and has no half floats without a further dependency.
    pub(super) fn write(&self, mut file: impl Write) -> std::io::Result<()> {
        let Element { kind, size, .. } = self.element;
        let order = if size == 1 { '|' } else { '<' };
        let axes: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        let shape = axes.join(", ") + if axes.len() == 1 { "," } else { "" };
        let text = format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
        // After 10 bytes of preamble, the text and its newline pad the data's start to 64.
        let width = (text.len() + 11).next_multiple_of(64) - 11;
        let length = u16::try_from(width + 1).map_err(std::io::Error::other)?;
        file.write_all(&[MAGIC, &[1, 0], &length.to_le_bytes(), format!("{text:width$}\n").as_bytes()].concat())?;
        file.write_all(&self.bytes)
    }
}

/// npyz's parser backtracks, so it is only given what a plain array's header can be.
fn check_header(start: &[u8]) -> Result<()> {
    let text = match start.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ref rest @ ..]) => rest.get(..u16::from_le_bytes([a, b]).into()),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => fail!(InvalidArgument, "this is not a .npy file"),
    };
    let Some(text) = text else { fail!(InvalidArgument, "the header is cut short, or over {MAX_HEADER_BYTES} bytes") };
    let brackets = text.iter().filter(|byte| b"([{".contains(byte)).count();
    ensure!(brackets <= 2, Unimplemented, "structured arrays are not supported; view the array as bytes");
    Ok(())
}
