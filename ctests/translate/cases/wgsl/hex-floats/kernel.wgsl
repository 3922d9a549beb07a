@group(0) @binding(0) var<storage, read_write> o: array<f32>;
@compute @workgroup_size(1) fn main() {
  o[0] = 0x1.8p3; o[1] = 0x.4p-1f; o[2] = 0X1P+4f; o[3] = 0xa.8; o[4] = 0x1.fffffep+127f;
}
