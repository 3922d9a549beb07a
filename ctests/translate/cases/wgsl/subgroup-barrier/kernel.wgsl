enable subgroups;
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
  o[i] = i + 5u;
  subgroupBarrier();
  o[2u + i] = o[1u - i];
}
