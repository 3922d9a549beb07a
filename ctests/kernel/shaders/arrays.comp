#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer Part { uint count; uint words[]; } parts[3];
layout(binding = 1, r32ui) uniform readonly uimage2D tiles[3];
layout(binding = 2) uniform Bias { uint value; } biases[2];

void main() {
  const uint i = gl_LocalInvocationID.x;
  parts[nonuniformEXT(i)].words[0] = imageLoad(tiles[nonuniformEXT(2 - i)], ivec2(0)).x + biases[1].value;
  atomicAdd(parts[nonuniformEXT(i / 2)].count, parts[nonuniformEXT(i)].words.length());
}
