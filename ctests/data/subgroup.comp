#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Output { uint size; uint members; };

void main() {
  uint counted = subgroupAdd(1u);
  if (gl_LocalInvocationIndex == 0) {
    size = gl_SubgroupSize;
    members = counted;
  }
}
