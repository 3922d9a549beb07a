//! The buffers and samplers that the runtime gives a kernel.

use super::print::Drain;
use crate::backend::{MemoryClass, Region};
use crate::base::Result;
use crate::device::memory::Bound;
use crate::device::record::Resource;
use crate::device::{Queue, Recorder};
use crate::program::{Program, Supply};
use std::sync::Arc;

/// What is made once, for all of a kernel's launches.
pub enum Provision {
    Resource(Resource),
    Drain(Arc<Drain>),
}

pub fn prepare(queue: &Arc<Queue>, program: &Arc<Program>, value: &Supply) -> Result<Option<Provision>> {
    let buffer = |region| Provision::Resource(Resource::Buffer(Bound::own(region)));
    Ok(Some(match value {
        Supply::ConstantData(data) => buffer(upload(queue, data, &[])?),
        Supply::ProgramVariables { data, relocations } => {
            let program = Arc::downgrade(program);
            let mut all = queue.gpu.variables.lock();
            all.retain(|(program, _)| program.strong_count() > 0);
            match all.iter().find(|known| known.0.ptr_eq(&program)) {
                Some((_, region)) => buffer(region.clone()),
                None => {
                    let region = upload(queue, data, relocations)?;
                    all.push((program, region.clone()));
                    buffer(region)
                }
            }
        }
        Supply::Sampler(state) => Provision::Resource(Resource::Sampler(queue.gpu.create_sampler(*state)?)),
        Supply::PrintBuffer(bytes) => Provision::Drain(Arc::new(Drain::new(&queue.gpu, *bytes)?)),
        _ => return Ok(None),
    }))
}

fn upload(queue: &Arc<Queue>, data: &[u8], relocations: &[[u32; 3]]) -> Result<Region> {
    let mut data = data.to_vec();
    data.resize(data.len().max(1).next_multiple_of(16), 0);
    let region = queue.gpu.allocate(MemoryClass::Device, data.len())?;
    for &[object, pointer, size] in relocations {
        ensure!(region.block().address != 0, Unavailable, "the program's variables need `bufferDeviceAddress`");
        let target = data.get_mut(pointer as usize..).and_then(|rest| rest.get_mut(..8)).filter(|_| size == 8);
        let target = target.ok_or_else(|| {
            error!(InvalidArgument, "the program's variables have no room for an address in {size} bytes at {pointer}")
        })?;
        target.copy_from_slice(&(region.address() + u64::from(object)).to_le_bytes());
    }
    let mut recorder = Recorder::new(queue.gpu.clone(), false);
    recorder.update(&data, &region)?;
    queue.run_alone(recorder.finish()).map(|()| region)
}
