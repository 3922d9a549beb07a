enable f16;
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
const PARTS = modf(vec2(1.25, -3.5));
@compute @workgroup_size(1) fn main() {
  var parts = PARTS;
  o[1] = parts.whole.y + PARTS.fract.x;
  parts = modf(vec2(o[0]));
  let exponents: vec2i = frexp(vec2h(f16(o[0]), 1)).exp + 1;
  o[2] = parts.fract.x; o[3] = f32(exponents.x * 10 + exponents.y);
}
