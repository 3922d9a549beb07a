//! The passes, in order. Each may use any operation that a later one lowers.

mod allowed;
mod atomics;
mod barriers;
mod bitcasts;
mod buffers;
mod carries;
mod constants;
mod depth;
mod dots;
mod floats;
mod images;
mod integers;
mod logic;
mod narrow;
mod phis;
mod pointers;
mod scopes;
mod signs;
mod sizes;
mod specialize;
mod structure;
mod subgroups;

use super::editor::Editor;
use crate::base::Result;
use crate::program::{EntryPoint, SpecValues};

pub fn run(m: &mut Editor, entry: &EntryPoint, values: &SpecValues) -> Result<()> {
    allowed::check_types(m)?;
    specialize::run(m, values)?;
    allowed::check_code(m)?;
    allowed::check_inserts(m)?;
    allowed::check_constant_uses(m)?;
    signs::erase(m);
    phis::run(m)?;
    structure::run(m)?;
    barriers::run(m)?;
    floats::run(m)?;
    pointers::run(m)?;
    buffers::run(m, entry)?;
    images::run(m, entry)?;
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
    sizes::check(m)
}
