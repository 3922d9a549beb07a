// Right for any subgroup size, and however invocations are dealt to subgroups.
enable subgroups;

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>>;

@compute @workgroup_size(64)
fn exchange(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
  let sum = subgroupAdd(input[id.x]);
  let is_right = subgroupShuffleXor(lane, 1u) == (lane ^ 1u);
  let is_counted = subgroupExclusiveAdd(1u) == lane;
  if lane == 0 {
    atomicAdd(&totals[0], sum);
  }
  atomicAdd(&totals[1], u32(is_right && is_counted));
}
