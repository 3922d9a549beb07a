//! Each target on a fixed series of damaged seeds. `HALYARD_MUTATIONS` sets how many.

use crate::mutate::{self, Random};
use crate::targets;
use halyard::Code;

fn survives_damage(name: &str, rounds: usize) {
    let rounds = std::env::var("HALYARD_MUTATIONS").map_or(rounds, |rounds| rounds.parse().unwrap());
    let (target, mut random, mut accepted) = (targets::find(name), Random::new(name.as_bytes()), 0);
    for (round, mut bytes) in (target.seeds)().into_iter().cycle().take(rounds).enumerate() {
        (0..=random.below(2)).for_each(|_| mutate::once(&mut bytes, &mut random));
        match (target.run)(&bytes) {
            Ok(()) => accepted += 1,
            Err(error) => assert!(error.code() != Code::Internal && !error.message().is_empty(), "{round}: {error}"),
        }
    }
    assert!(accepted > rounds / 20, "only {accepted} of {rounds} inputs got through the parser");
}

#[test]
fn a_damaged_container_is_refused_or_usable() {
    survives_damage("containers", 2000);
}

#[test]
fn a_damaged_tvm_module_is_refused_or_usable() {
    survives_damage("tvm", 2000);
}

#[test]
fn damaged_code_is_refused_or_reflected_on() {
    survives_damage("reflection", 2000);
}

#[test]
fn damaged_spirv_is_refused_or_rewritten_to_code_that_loads() {
    survives_damage("rewriting", 1500);
}

#[test]
fn damaged_print_records_are_all_accounted_for() {
    survives_damage("printf", 20_000);
}

#[test]
fn a_damaged_cache_entry_changes_no_result() {
    survives_damage("cache", 1000);
}

#[test]
fn a_damaged_case_or_array_is_refused_or_read() {
    survives_damage("cases", 3000);
}

#[test]
fn damaged_bytecode_is_refused_or_runs_to_a_status() {
    survives_damage("bytecode", 3000);
}

#[test]
fn a_damaged_parameter_file_is_refused_or_read() {
    survives_damage("parameters", 3000);
}
