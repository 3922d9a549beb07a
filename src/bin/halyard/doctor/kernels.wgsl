// The kernels of checks.rs.

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
var<workgroup> partial: array<u32, 64>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
  output[id.x] = input[arrayLength(&input) - 1 - id.x] * 3 + id.x;
}

@compute @workgroup_size(64)
fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  partial[lane] = input[group.x * 64 + lane];
  for (var half = 32u; half > 0; half /= 2) {
    workgroupBarrier();
    if lane < half {
      partial[lane] += partial[lane + half];
    }
  }
  if lane == 0 {
    output[group.x] = partial[0];
  }
}

@compute @workgroup_size(64)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
  atomicAdd(&totals[0], input[id.x]);
  atomicMax(&totals[1], input[id.x]);
}
