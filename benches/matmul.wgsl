// C = A x B for 2048 x 2048 matrices. A workgroup makes a 64 x 64 tile, and each invocation 4 x 4 of it.
const N = 2048u;
const TILE = 64u;
const DEPTH = 16u;
// Benchmarks of compilation change this, so that no cache has seen the kernel.
@id(0) override salt: u32 = 0u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
var<workgroup> tile_a: array<f32, TILE * DEPTH>;
var<workgroup> tile_b: array<f32, TILE * DEPTH>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
  let row = group.y * TILE;
  let column = group.x * TILE;
  var sums: array<f32, 16>;
  for (var k = 0u; k < N; k += DEPTH) {
    for (var i = 0u; i < 4u; i++) {
      tile_a[local.x * TILE + local.y + 16u * i] = a[(row + local.y + 16u * i) * N + k + local.x];
      tile_b[local.y * TILE + local.x + 16u * i] = b[(k + local.y) * N + column + local.x + 16u * i];
    }
    workgroupBarrier();
    for (var d = 0u; d < DEPTH; d++) {
      for (var i = 0u; i < 4u; i++) {
        for (var j = 0u; j < 4u; j++) {
          sums[i * 4u + j] += tile_a[d * TILE + local.y * 4u + i] * tile_b[d * TILE + local.x * 4u + j];
        }
      }
    }
    workgroupBarrier();
  }
  for (var i = 0u; i < 4u; i++) {
    for (var j = 0u; j < 4u; j++) {
      c[(row + local.y * 4u + i) * N + column + local.x * 4u + j] = sums[i * 4u + j] + f32(salt);
    }
  }
}
