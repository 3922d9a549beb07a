// Gives `home` the bytes that a kernel changed in its copy of them, and leaves it the rest, which the
// same kernel may have changed through another binding.

@group(0) @binding(0) var<storage, read_write> home: array<u32>;
@group(0) @binding(1) var<storage, read> before: array<u32>;
@group(0) @binding(2) var<storage, read> after: array<u32>;

@compute @workgroup_size(64)
fn merge(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) counts: vec3<u32>) {
  for (var at = id.x; at < arrayLength(&home); at += 64u * counts.x) {
    let changed = before[at] ^ after[at];
    var mask = 0u;
    for (var byte = 0xFFu; byte != 0u; byte <<= 8u) {
      mask |= select(0u, byte, (changed & byte) != 0u);
    }
    home[at] = (home[at] & ~mask) | (after[at] & mask);
  }
}
