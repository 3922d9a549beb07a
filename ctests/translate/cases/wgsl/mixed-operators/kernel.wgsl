@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(1) fn main() {
  let x = o[0];
  o[0] = x << 2u | x & 6u + 1u;
  o[1] = u32(x > 9u && x < 3u || x * 2u - 3u - 1u == 6u);
  o[2] = u32(-i32(x) * -2) >> 1u << 3u;
}
