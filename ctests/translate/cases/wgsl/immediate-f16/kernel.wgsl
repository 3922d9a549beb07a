enable f16;
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
struct Pair { a: f16, b: f16 }
var<immediate> pair: Pair;
@compute @workgroup_size(1) fn main() { o[0] = u32(pair.a + pair.b); }
