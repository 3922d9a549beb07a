@group(0) @binding(0) var<storage, read_write> o: array<u32>;
struct Pair { divisor: u32, shifts: array<u32, 2> }
const pair = Pair(0, array(33u, 2));
const counts = array(0, 34);

@compute @workgroup_size(1) fn main() {
  let copy = pair;
  let typed: array<u32, 2> = counts;
  let zeros = Pair();
  o[0] /= copy.divisor;
  o[1] >>= copy.shifts[0];
  o[2] <<= typed[1];
  o[3] %= zeros.shifts[1];
}
