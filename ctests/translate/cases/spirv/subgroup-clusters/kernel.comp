#version 450
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer B { uint o[]; };
void main() {
  uint i = gl_SubgroupInvocationID;
  o[i] = subgroupClusteredAdd(i + 2, 2);
  o[3 + i] = uint(subgroupClusteredMul(vec2(1, i + 2), 4).y);
}
