//! The passes, in order. Each may use any operation that a later one lowers.

mod addresses;
mod aggregates;
mod allowed;
mod atomics;
mod ballots;
mod barriers;
mod bitcasts;
mod buffers;
mod carries;
mod constants;
mod depth;
mod dots;
mod extensions;
mod floats;
mod geometry;
mod images;
mod integers;
mod logic;
mod narrow;
mod ordering;
mod phis;
mod pointers;
mod precise;
mod scans;
mod scopes;
mod signs;
mod sizes;
mod specialize;
mod structure;
mod subgroups;
mod texel_atomics;

pub use images::stand_in_format;

use super::editor::Editor;
use crate::base::Result;
use crate::program::{EntryPoint, SpecValues};

pub fn run(m: &mut Editor, entry: &EntryPoint, values: &SpecValues, is_clspv: bool) -> Result<()> {
    allowed::check_types(m)?;
    specialize::run(m, values)?;
    addresses::run(m)?;
    extensions::run(m)?;
    allowed::check_code(m)?;
    ordering::check(m, is_clspv)?;
    allowed::check_inserts(m)?;
    allowed::check_constant_uses(m)?;
    signs::erase(m);
    phis::run(m)?;
    structure::run(m)?;
    barriers::run(m)?;
    precise::run(m)?;
    floats::run(m)?;
    geometry::run(m)?;
    scans::run(m)?;
    ballots::run(m)?;
    pointers::run(m)?;
    buffers::run(m, entry)?;
    images::run(m, entry)?;
    texel_atomics::run(m)?;
    aggregates::split_atomic_memory(m)?;
    atomics::run(m)?;
    subgroups::run(m)?;
    carries::run(m)?;
    dots::run(m)?;
    bitcasts::run(m)?;
    integers::run(m)?;
    logic::run(m)?;
    narrow::run(m)?;
    signs::restore(m)?;
    constants::run(m)?;
    depth::run(m)?;
    scopes::run(m)?;
    aggregates::fill_empty_structures(m)?;
    m.define_foreign();
    sizes::check(m)
}
