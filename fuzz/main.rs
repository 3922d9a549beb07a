//! One fuzz target for each parser, run by libFuzzer (`scripts/fuzz`) and as seeded tests (`cargo test`).
//!
//! Built without instrumentation, it replays findings: `cargo run --release --example fuzz TARGET FILE...`.
#![allow(unexpected_cfgs, reason = "fuzz/instrument sets `fuzzing`")]
#![cfg_attr(fuzzing, no_main)]

// Two of the parsers are private, to the command and to the library, so their sources are compiled here.
#[macro_use]
#[path = "../src/base"]
#[allow(dead_code, reason = "numbers are only printed")]
mod base {
    #[macro_use]
    mod error_macros;
    pub mod c_locale;
}
#[macro_use]
#[path = "../src/bin/halyard"]
#[allow(dead_code, unused_imports, unused_macros, reason = "only the reading of case files is used")]
mod command {
    #[macro_use]
    pub mod report;
    pub mod array;
    pub mod files;
    pub mod input;
    pub mod progress;
    pub mod run {
        mod call;
        pub mod case;
        pub mod json;
        mod launch;
        mod memory;
        pub mod model_case;
        mod naming;
        mod outputs;
        mod warnings;
    }
}
#[path = "../src/kernel/printf.rs"]
mod printf;
mod values {
    pub fn bits(bytes: &[u8]) -> u64 {
        bytes.iter().take(8).zip(0..).map(|(&byte, place)| u64::from(byte) << (8 * place)).sum()
    }
}

use halyard::{Code, Error};

mod engine;
mod models;
mod mutate;
mod seeds;
mod targets;
#[cfg(test)]
mod tests;

use command::{array, files, input, progress, report};
use halyard::program;

#[cfg(not(fuzzing))]
fn main() {
    let mut arguments = std::env::args().skip(1);
    let target = targets::find(&arguments.next().unwrap_or_default());
    for path in arguments {
        let outcome = (target.run)(&std::fs::read(&path).expect("the file can be read"));
        println!("{path}: {}", outcome.map_or_else(|error| error.to_string(), |()| "accepted".into()));
    }
}
