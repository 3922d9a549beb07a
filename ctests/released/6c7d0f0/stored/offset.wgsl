override gain: f32 = 1.0;
struct Settings { offset: f32 }
var<immediate> settings: Settings;
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  data[id.x] = data[id.x] * gain + settings.offset;
}
