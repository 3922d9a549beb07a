//! Calling a kernel by its arguments, whichever compiler made it.
//!
//! A [`Kernel`] holds what has been set. A launch cuts the range into dispatches (`range`), puts each
//! argument and supplied value at its place (`frame`), and gives a [`Snapshot`] that can be recorded
//! any number of times.

mod block;
mod frame;
mod numbers;
mod print;
mod printf;
mod range;
mod sampling;
mod setting;
mod small_map;
mod stream;
mod supply;
#[cfg(test)]
mod tests;
mod values;

pub use frame::Snapshot;
pub use print::Sink;
pub use range::Launch;
pub use stream::{Graph, Stream};
pub use values::ArgumentValue;

use crate::backend::Pipeline;
use crate::base::{Context, Result, text};
use crate::device::{Gpu, Queue};
use crate::program::sampling::{SampledPair, sampled_pairs};
use crate::program::{EntryPoint, Members, Place, Program, Scalar, SpecValues, Specialization, Supply};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// An offset can be a specialisation constant, so a long-lived kernel may meet any number of them.
const MAX_PIPELINES: usize = 256;

pub struct Kernel {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    entry: usize,
    /// By position.
    given: Vec<Option<ArgumentValue>>,
    members: once_cell::sync::OnceCell<Members>,
    /// For each supplied value, what is made once for it.
    standing: Vec<Option<supply::Provision>>,
    sampled_pairs: Vec<SampledPair>,
    specialized: SpecValues,
    /// The workgroup size that `specialized` gives.
    declared_size: OnceLock<[u32; 3]>,
    pipelines: Mutex<BTreeMap<SpecValues, Arc<Pipeline>>>,
    sink: Sink,
}

impl Kernel {
    pub fn new(queue: &Arc<Queue>, program: Arc<Program>, entry: usize) -> Result<Self> {
        let printing = program.with_printing(program.entry_point(entry)?, &queue.gpu.options)?;
        let (program, entry) = printing.map_or((program, entry), |program| (program.into(), 0));
        let entry_point = &program.entry_points[entry];
        let standing = entry_point.supplied.iter().map(|supplied| supply::prepare(queue, &program, &supplied.value));
        Ok(Self {
            gpu: queue.gpu.clone(),
            given: vec![None; entry_point.arguments.len()],
            members: Default::default(),
            standing: standing.collect::<Result<_>>().context(|| format!("preparing `{}`", entry_point.name))?,
            sampled_pairs: sampled_pairs(&program, entry_point)?,
            specialized: SpecValues::new(),
            declared_size: OnceLock::new(),
            pipelines: Mutex::default(),
            sink: print::to_stdout(),
            program,
            entry,
        })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.program.entry_points[self.entry]
    }

    pub fn specialize(&mut self, name_or_id: &str, scalar: Scalar, bytes: &[u8]) -> Result<()> {
        let constant = self.specialization(name_or_id)?;
        values::check_typed((scalar, bytes), (constant.scalar, 1), true)
            .context(|| format!("specialising `{name_or_id}` of `{}`", self.entry().name))?;
        self.specialized.insert(constant.id, values::specialization_bits(constant.scalar, bytes));
        self.declared_size = OnceLock::new();
        Ok(())
    }

    fn specialization(&self, name_or_id: &str) -> Result<&Specialization> {
        let (entry, id) = (self.entry(), name_or_id.parse().ok());
        let constants = entry.specializations.iter();
        let is_meant =
            |known: &&Specialization| Some(known.id) == id || (known.name == name_or_id && !known.name.is_empty());
        let Some(constant) = constants.clone().find(is_meant) else {
            let label = |known: &Specialization| match known.name.as_str() {
                "" => known.id.to_string(),
                name => name.to_owned(),
            };
            let known = text::list(constants.map(label));
            fail!(NotFound, "`{}` has no specialisation constant `{name_or_id}`; it has {known}", entry.name)
        };
        let supplied = entry.supplied.iter().filter(|supplied| !matches!(supplied.value, Supply::LocalSize(_)));
        let mut places = supplied.map(|supplied| supplied.place).chain(entry.arguments.iter().map(|one| one.place));
        ensure!(
            !places.any(|place| matches!(place, Place::Specialization { id, .. } if id == constant.id)),
            InvalidArgument,
            "specialisation constant `{name_or_id}` of `{}` is set by its arguments or its launch",
            entry.name
        );
        Ok(constant)
    }

    /// None prints to the standard output.
    pub fn on_print(&mut self, sink: Option<Sink>) {
        self.sink = sink.unwrap_or_else(print::to_stdout);
    }

    fn declared_size(&self) -> Result<[u32; 3]> {
        if let Some(size) = self.declared_size.get() {
            return Ok(*size);
        }
        let (size, _) = self.program.specialized_shape(self.entry, &self.specialized)?;
        Ok(*self.declared_size.get_or_init(|| size))
    }

    fn pipeline(&self, values: &SpecValues) -> Result<Arc<Pipeline>> {
        let mut pipelines = self.pipelines.lock();
        if let Some(pipeline) = pipelines.get(values) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.gpu.compile(&self.program, self.entry, values)?;
        if pipelines.len() == MAX_PIPELINES {
            pipelines.pop_first();
        }
        pipelines.insert(values.clone(), pipeline.clone());
        Ok(pipeline)
    }
}
