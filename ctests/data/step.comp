#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) buffer C { uint c[]; };
layout(push_constant) uniform Constants { uint count; uint addend; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) c[i] = 3 * a[i] + b[i] + addend;
}
