//! Hands command lists to the provider, and brings their results back to the shadows. WebGPU has no reusable command
//! buffers, so a list is lowered each time it is submitted.

use super::device::SharedDevice;
use super::dispatch::MAX_DISPATCHES;
use super::lowering::{Kept, Lowering, Span, join};
use super::objects::{Buffer, Texture};
use super::provider::{Object, Outcome, Step, Upload};
use crate::backend::serials::Serials;
use crate::backend::{ALIGNMENT, Command, Commands, DebugGroups, Region};
use crate::base::Result;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use wgpu_types::{BufferUsages, COPY_BYTES_PER_ROW_ALIGNMENT};

/// Finished buffers for reading back are kept for reuse, up to this many of at most this size.
const SPARE_READBACKS: usize = 8;
const LARGEST_SPARE: usize = 4 << 20;

pub type Ticks = Arc<Mutex<Vec<u64>>>;

pub struct Submitter {
    /// Oldest first.
    running: VecDeque<Running>,
    retired: u64,
    spare: Vec<Buffer>,
    kept: Kept,
    shared: Arc<SharedDevice>,
}

struct Running {
    serial: u64,
    token: Object,
    /// One for each readback, or else one for the work.
    outcomes: Vec<Outcome>,
    readbacks: Vec<Readback>,
}

/// A buffer that the host can map, and where its first bytes go then.
struct Readback {
    buffer: Buffer,
    length: usize,
    destination: Destination,
}

enum Destination {
    Shadow(Span),
    /// The rows of an image, with their size and how far apart they are in the buffer.
    Texels(Region, usize, usize),
    Ticks(Ticks),
}

impl Submitter {
    pub fn new(shared: Arc<SharedDevice>) -> Self {
        Self { running: VecDeque::new(), retired: 0, spare: Vec::new(), kept: Kept::default(), shared }
    }

    /// A list goes in pieces, so that the device runs one while the next is lowered. With `ticks`, each dispatch's start
    /// and end are there once it has finished.
    pub fn submit(&mut self, list: &Commands, serials: &Serials, ticks: Option<&Ticks>) -> Result<()> {
        serials.check_not_lost()?;
        let mut groups = DebugGroups::default();
        for commands in list.items.chunks(MAX_DISPATCHES) {
            self.submit_piece(list, commands, &mut groups, serials, ticks)?;
        }
        Ok(())
    }

    fn submit_piece(
        &mut self,
        list: &Commands,
        commands: &[Command],
        groups: &mut DebugGroups,
        serials: &Serials,
        ticks: Option<&Ticks>,
    ) -> Result<()> {
        let (shared, provider) = (&self.shared, &*self.shared.provider);
        let mut piece =
            Piece { lowering: Lowering::new(shared, &mut self.kept), spare: &mut self.spare, readbacks: Vec::new() };
        let count = 2 * commands.iter().filter(|command| matches!(command, Command::Dispatch(_))).count() as u32;
        let timed = ticks
            .filter(|_| count > 0)
            .map(|ticks| provider.create_timestamps(count).map(|set| (set, ticks)))
            .transpose()?;
        piece.lowering.timestamps = timed.as_ref().map(|(set, _)| (set.clone(), 0));
        piece.lowering.enter_groups(groups);
        let mut uploads = Vec::new();
        commands.iter().try_for_each(|command| piece.lower(list, command, &mut uploads))?;
        *groups = piece.lowering.groups.clone();
        piece.lowering.enter_groups(&DebugGroups::default());
        timed.map_or(Ok(()), |(set, ticks)| piece.read_timestamps(set, count, ticks))?;
        piece.read_shadows()?;

        let Piece { mut lowering, readbacks, .. } = piece;
        join(&mut lowering.read, ALIGNMENT);
        for span in &lowering.read {
            let Some(shadow) = &span.buffer.shadow else { continue };
            for part in shadow.settled(span.range()) {
                // SAFETY: the work that uses these bytes has been submitted, and nothing uses the copy of those in the gaps.
                uploads.push(Upload::Buffer((span.place().0, part.start), unsafe { shadow.bytes(part) }));
            }
        }
        let constants = lowering.kept.constants.get().filter(|_| !lowering.constants.is_empty());
        uploads.extend(constants.map(|buffer| Upload::Buffer((buffer.raw.clone(), 0), &lowering.constants)));
        let token = serials.watch(provider.submit(&uploads, &lowering.steps))?;

        let mut outcomes: Vec<_> = readbacks.iter().map(|it| provider.map(&it.buffer.raw, it.length)).collect();
        outcomes.extend(readbacks.is_empty().then(|| provider.when_done()));
        for Readback { destination, .. } in &readbacks {
            if let Destination::Shadow(span) = destination {
                span.buffer.shadow.as_ref().inspect(|shadow| shadow.expect(span.range()));
            }
        }
        let serial = serials.advance(|_| Result::Ok(()))?;
        self.running.push_back(Running { serial, token, outcomes, readbacks });
        Ok(())
    }

    /// What to wait on for that serial, unless it has finished.
    pub fn token(&self, serial: u64) -> Option<Object> {
        self.running.get(serial.checked_sub(self.retired + 1)? as usize).map(|running| running.token.clone())
    }

    /// Finishes what the device has, and gives the latest such serial.
    pub fn retire(&mut self) -> Result<u64> {
        let is_done = |running: &mut Running| running.outcomes.iter().all(|outcome| outcome.get().is_some());
        if self.running.back_mut().is_some_and(|last| !is_done(last)) {
            self.shared.provider.poll()?;
        }
        while let Some(Running { serial, outcomes, readbacks, .. }) = self.running.pop_front_if(is_done) {
            outcomes.iter().filter_map(|outcome| outcome.get()).try_for_each(Clone::clone)?;
            for Readback { buffer, length, destination } in readbacks {
                self.shared.provider.read(&buffer.raw, length, &mut |bytes| destination.receive(bytes))?;
                if buffer.size <= LARGEST_SPARE {
                    self.spare.truncate(SPARE_READBACKS - 1);
                    self.spare.insert(0, buffer);
                }
            }
            self.retired = serial;
        }
        Ok(self.retired)
    }

    pub fn trim(&mut self) {
        (self.spare, self.kept.scratch) = Default::default();
        self.running.shrink_to_fit();
    }
}

impl Destination {
    fn receive(&self, bytes: &[u8]) {
        match self {
            Self::Shadow(span) => span.buffer.shadow.iter().for_each(|shadow| shadow.receive(&span.range(), bytes)),
            Self::Texels(texels, row_size, pitch) => {
                for (index, row) in bytes.chunks(*pitch).enumerate() {
                    // SAFETY: only this copy uses the memory until it has finished, and its block is mapped.
                    unsafe { texels.part(index * row_size, *row_size).write_mapped(&row[..*row_size]) }.ok();
                }
            }
            Self::Ticks(ticks) => ticks.lock().extend(bytes.as_chunks().0.iter().map(|&tick| u64::from_le_bytes(tick))),
        }
    }
}

/// A submission that is being lowered, with what it will read back.
struct Piece<'a> {
    lowering: Lowering<'a>,
    spare: &'a mut Vec<Buffer>,
    readbacks: Vec<Readback>,
}

impl Piece<'_> {
    fn lower<'a>(&mut self, list: &Commands, command: &'a Command, uploads: &mut Vec<Upload<'a>>) -> Result<()> {
        match command {
            // WebGPU orders commands, and clears images, by itself.
            Command::Barrier | Command::ClearImage(_) => {}
            Command::Groups(groups) => self.lowering.enter_groups(groups),
            Command::Fill(..) => fail!(Internal, "the webgpu back end fills with a kernel"),
            Command::Copy { source, target } => self.lowering.copy(Span::of(source), Span::of(target))?,
            Command::Dispatch(dispatch) => self.lowering.dispatch(list, dispatch)?,
            // It is alone in its list, so it can go ahead of the steps.
            Command::CopyToImage(texels, image) => {
                let Texture { raw, shape, .. } = image.handle.webgpu();
                // SAFETY: the region is mapped, and nothing changes it while its list runs.
                let bytes = unsafe { std::slice::from_raw_parts(texels.mapped()?, texels.length) };
                uploads.push(Upload::Texture(raw.clone(), *shape, bytes));
            }
            Command::CopyFromImage(image, texels) => {
                let Texture { raw, shape, .. } = image.handle.webgpu();
                let (row_size, pitch) =
                    (shape.row_size() as usize, shape.row_size().next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT));
                let length = texels.length / row_size * pitch as usize;
                let target = self.read_back(length, Destination::Texels(texels.clone(), row_size, pitch as usize))?;
                self.lowering.steps.push(Step::CopyFromTexture { texture: raw.clone(), shape: *shape, target, pitch });
            }
        }
        self.lowering.end_command();
        Ok(())
    }

    /// Gives the buffer for a step to write `length` bytes to.
    fn read_back(&mut self, length: usize, destination: Destination) -> Result<Object> {
        let size = if length <= LARGEST_SPARE { length.next_power_of_two().max(ALIGNMENT) } else { length };
        let buffer = match self.spare.iter().position(|spare| spare.size == size) {
            Some(index) => self.spare.remove(index),
            None => Buffer::new(
                self.lowering.shared,
                size,
                BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                Some("Halyard's readback"),
            )?,
        };
        let raw = buffer.raw.clone();
        self.readbacks.push(Readback { buffer, length, destination });
        Ok(raw)
    }

    fn read_shadows(&mut self) -> Result<()> {
        join(&mut self.lowering.written, 0);
        for span in std::mem::take(&mut self.lowering.written) {
            let (source, length) = (span.place(), span.length);
            let target = (self.read_back(length, Destination::Shadow(span))?, 0);
            self.lowering.steps.push(Step::Copy { source, target, length });
        }
        Ok(())
    }

    fn read_timestamps(&mut self, timestamps: Object, count: u32, ticks: &Ticks) -> Result<()> {
        let (length, usage) = (count as usize * size_of::<u64>(), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let resolved = self.lowering.shared.provider.create_buffer(length, usage, None)?;
        let target = (self.read_back(length, Destination::Ticks(ticks.clone()))?, 0);
        self.lowering.steps.push(Step::Resolve { timestamps, count, target: resolved.clone() });
        self.lowering.steps.push(Step::Copy { source: (resolved, 0), target, length });
        Ok(())
    }
}
