@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(1) fn main() {
  let n = o[3] + 33u;
  o[0] = 1u << n; o[1] = 0x80000000u >> n; o[2] = (vec2(3u, 4u) << vec2(n, n + 1u)).y;
}
