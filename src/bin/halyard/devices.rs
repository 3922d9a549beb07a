//! `halyard devices`.

use crate::report::Outcome;
use halyard::{Device, Options, Result};

pub fn run(options: &Options) -> Result<Outcome> {
    // The list is wanted most when the choice of device matches nothing.
    let chosen = Device::default_index(options);
    for (index, device) in halyard::devices()?.iter().enumerate() {
        let mark = if chosen.as_ref().is_ok_and(|&chosen| chosen == index) { '*' } else { ' ' };
        say!("{mark} {index}: {} ({}, {}, {})", device.name, device.kind, device.backend, device.driver);
    }
    chosen?;
    say!("\n{}", Device::open(options)?.describe().trim_end());
    Ok(Outcome::Fine)
}
