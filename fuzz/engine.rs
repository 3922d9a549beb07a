//! What libFuzzer calls. `FUZZ_TARGET` names the target, and the working directory is that target's own.

use crate::mutate::{self, Random};
use crate::targets::{self, Target};
use halyard::Code;
use std::sync::LazyLock;

/// Of the processor's time, which a busy machine does not stretch as it does libFuzzer's own limit.
/// `bytecode` gets four times as long: instrumented, an initialiser takes seconds to reach its limit of steps.
const SLOW_SECONDS: libc::time_t = 3;

static TARGET: LazyLock<&Target> = LazyLock::new(|| targets::find(&std::env::var("FUZZ_TARGET").unwrap_or_default()));

#[cfg(fuzzing)]
unsafe extern "C" {
    fn LLVMFuzzerMutate(data: *mut u8, size: usize, capacity: usize) -> usize;
}

fn save(folder: &str, name: &[u8], bytes: &[u8]) {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(format!("{folder}/{}", &blake3::hash(name).to_hex()[..16]), bytes).unwrap();
}

fn processor_seconds() -> libc::time_t {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec
}

#[unsafe(no_mangle)]
extern "C" fn LLVMFuzzerInitialize(_: *mut i32, _: *mut *mut *mut u8) -> i32 {
    (TARGET.seeds)().iter().for_each(|seed| save("corpus", seed, seed));
    0
}

/// A finding that leaves the process sound is kept, one for each message, and the run goes on.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer passes `size` readable bytes, and never null.
    let bytes = unsafe { std::slice::from_raw_parts(data, size) };
    let start = processor_seconds();
    if let Some(error) = (TARGET.run)(bytes).err().filter(|error| error.code() == Code::Internal) {
        let kind: Vec<u8> = error.message().bytes().take_while(|&byte| byte != b'\n').collect();
        let kind: Vec<u8> = kind.into_iter().filter(u8::is_ascii_alphabetic).take(100).collect();
        save("findings", &kind, bytes);
    } else if processor_seconds() - start > SLOW_SECONDS * if TARGET.name == "bytecode" { 4 } else { 1 } {
        save("findings", bytes, bytes);
    }
    0
}

/// libFuzzer's own changes shift bytes, which SPIR-V and flatbuffers seldom survive.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomMutator(data: *mut u8, size: usize, capacity: usize, seed: u32) -> usize {
    #[cfg(fuzzing)]
    if seed % 8 >= TARGET.own_eighths {
        // SAFETY: these are libFuzzer's own arguments.
        return unsafe { LLVMFuzzerMutate(data, size, capacity) };
    }
    // SAFETY: libFuzzer passes `capacity` writable bytes, of which `size` are the input.
    let buffer = unsafe { std::slice::from_raw_parts_mut(data, capacity) };
    let mut bytes = buffer[..size].to_vec();
    mutate::once(&mut bytes, &mut Random::new(&seed.to_le_bytes()));
    bytes.truncate(capacity);
    buffer[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
}
