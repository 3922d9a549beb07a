// Appends one run's print records, with the count that leads them, to a ring that the host reads.

struct Ring {
    // How many words have ever been appended.
    head: u32,
    // Its length is a power of two.
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read> records: array<u32>;
@group(0) @binding(1) var<storage, read_write> ring: Ring;

const LANES = 128u;

@compute @workgroup_size(LANES)
fn drain(@builtin(local_invocation_index) lane: u32) {
    let start = ring.head;
    let count = min(records[0], arrayLength(&records) - 1u) + 1u;
    storageBarrier();
    if lane == 0u {
        ring.head = start + count;
    }
    storageBarrier();
    for (var index = lane; index < count; index += LANES) {
        ring.words[(start + index) & (arrayLength(&ring.words) - 1u)] = records[index];
    }
}
