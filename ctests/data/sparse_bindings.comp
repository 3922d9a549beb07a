#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 5) readonly buffer Input { uint source[]; };
layout(set = 1, binding = 1) uniform Scale { uvec4 scale; };
layout(set = 2, binding = 3) buffer Output { uint target[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  target[i] = source[i] * scale[i];
}
