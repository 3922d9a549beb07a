// matmul.wgsl in GLSL: glslangValidator --target-env vulkan1.1 matmul.comp -o matmul.spv
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
const uint N = 2048, TILE = 64, DEPTH = 16;
layout(constant_id = 0) const uint salt = 0;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
shared float tile_a[TILE * DEPTH];
shared float tile_b[TILE * DEPTH];

void main() {
  const uvec3 local = gl_LocalInvocationID;
  const uint row = gl_WorkGroupID.y * TILE, column = gl_WorkGroupID.x * TILE;
  float sums[16];
  for (uint i = 0; i < 16; i++) sums[i] = 0;
  for (uint k = 0; k < N; k += DEPTH) {
    for (uint i = 0; i < 4; i++) {
      tile_a[local.x * TILE + local.y + 16 * i] = a[(row + local.y + 16 * i) * N + k + local.x];
      tile_b[local.y * TILE + local.x + 16 * i] = b[(k + local.y) * N + column + local.x + 16 * i];
    }
    barrier();
    for (uint d = 0; d < DEPTH; d++)
      for (uint i = 0; i < 4; i++)
        for (uint j = 0; j < 4; j++)
          sums[i * 4 + j] += tile_a[d * TILE + local.y * 4 + i] * tile_b[d * TILE + local.x * 4 + j];
    barrier();
  }
  for (uint i = 0; i < 4; i++)
    for (uint j = 0; j < 4; j++)
      c[(row + local.y * 4 + i) * N + column + local.x * 4 + j] = sums[i * 4 + j] + float(salt);
}
