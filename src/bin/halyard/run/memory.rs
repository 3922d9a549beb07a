//! Arrays on the device.

use super::outputs::Output;
use crate::array::{Array, Tolerance};
use halyard::program::ImageFormat;
use halyard::{Buffer, Device, Image, Result};
use std::path::Path;

/// What a buffer or an image holds at the start, and what is done with it at the end.
pub struct Data {
    pub contents: Array,
    /// Has the same size in bytes.
    pub output: Option<Output>,
}

pub struct ImageShape {
    pub format: ImageFormat,
    /// With the layers last, if it has any.
    pub size: Vec<u32>,
    pub arrayed: bool,
}

enum Storage {
    Buffer(Buffer),
    Image(Image),
}

/// Everything that one launch has on the device.
#[derive(Default)]
pub struct Memory(Vec<(Data, Storage)>);

impl Data {
    /// With no `input`, it starts as zeros.
    pub fn load(input: Option<&Path>, expect: Option<&Path>, place: &str, tolerance: Tolerance) -> Result<Self> {
        let output = expect.map(|path| Output::expecting(path, place, tolerance)).transpose()?;
        let contents = match (input, &output) {
            (Some(path), _) => Array::load(path)?,
            (None, Some(output)) => Array::zeros_like(&output.got)?,
            (None, None) => fail!(InvalidArgument, "it needs `input`, `expect` or both"),
        };
        if let Some(output) = &output {
            let (given, expected) = (contents.bytes.len(), output.got.bytes.len());
            ensure!(given == expected, InvalidArgument, "`input` has {given} bytes, but `expect` has {expected}");
        }
        Ok(Self { contents, output })
    }
}

impl Storage {
    fn write(&self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Image(image) => image.write(bytes),
            Self::Buffer(buffer) => buffer.write(0, bytes),
        }
    }
}

impl Memory {
    fn add(&mut self, data: Data, storage: Storage) -> Result<()> {
        storage.write(&data.contents.bytes)?;
        self.0.push((data, storage));
        Ok(())
    }

    pub fn buffer(&mut self, device: &Device, data: Data) -> Result<Buffer> {
        let buffer = device.buffer(data.contents.bytes.len())?;
        self.add(data, Storage::Buffer(buffer.clone())).map(|()| buffer)
    }

    pub fn image(&mut self, device: &Device, data: Data, shape: &ImageShape) -> Result<Image> {
        let image = device.image(shape.format, &shape.size, shape.arrayed)?;
        self.add(data, Storage::Image(image.clone())).map(|()| image)
    }

    /// Puts the first contents back.
    pub fn upload(&self) -> Result<()> {
        self.0.iter().try_for_each(|(data, storage)| storage.write(&data.contents.bytes))
    }

    pub fn take_outputs(&mut self) -> Result<Vec<Output>> {
        let wanted = self.0.iter_mut().filter_map(|(data, storage)| Some((data.output.take()?, storage)));
        let download = |(mut output, storage): (Output, &mut Storage)| {
            match storage {
                Storage::Buffer(buffer) => buffer.read(0, &mut output.got.bytes)?,
                Storage::Image(image) => image.read(&mut output.got.bytes)?,
            }
            Ok(output)
        };
        wanted.map(download).collect()
    }
}
