requires linear_indexing;
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
override width = 2u;
struct Place { @builtin(workgroup_index) group: u32, @builtin(local_invocation_id) local: vec3u }
@compute @workgroup_size(width, 2) fn main(@builtin(global_invocation_index) i: u32, place: Place) {
  o[i] = 100u * place.group + 10u * place.local.y + place.local.x;
}
