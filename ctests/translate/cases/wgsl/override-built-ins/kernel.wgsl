@group(0) @binding(0) var<storage, read_write> o: array<u32>;
override bits = 0x40400000u;
override gain = mix(1.0, bitcast<f32>(bits), 0.5);
var<private> start = vec4(vec2i(), i32(gain), 8);
@compute @workgroup_size(1) fn main() { let zero = bits - bits; o[0] = u32(start.z); o[1] = 7u / zero; }
