@group(0) @binding(0) var<storage, read_write> o: array<u32>;
const size = 2;
alias Pair = array<u32, size>;
fn vec2(n: u32) -> u32 { return n + 1; }
@compute @workgroup_size(1) fn main() {
  let i32 = vec3(1u, 2u, 3u).zy + 1;
  let size = 7u;
  var pair: Pair;
  pair[1] = size;
  o[0] = vec2(i32.x); o[1] = pair[1] + bitcast<u32>(-2147483647i - 1i);
}
