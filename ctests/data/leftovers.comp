#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Seen { uint words[]; } seen;
shared uint tile[64];

// Reads workgroup memory before writing it, inside its array and far outside, and then leaves a mark.
void main() {
  uint i = gl_GlobalInvocationID.x;
  seen.words[i] = tile[gl_LocalInvocationIndex] | tile[i * 4099];
  barrier();
  tile[gl_LocalInvocationIndex] = 0xBAD;
}
