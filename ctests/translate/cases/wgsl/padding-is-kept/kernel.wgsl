struct Loose { a: u32, @size(16) b: vec2u, m: mat2x3f }
struct Out { list: array<vec3u, 2>, loose: Loose }
@group(0) @binding(0) var<storage, read_write> o: Out;
@compute @workgroup_size(1) fn main() { o = Out(array(vec3u(1), vec3u(2)), Loose(3, vec2u(4), mat2x3f())); }
