#version 450
layout(binding = 0) uniform usamplerBuffer source;
layout(binding = 1, r32f) uniform imageBuffer target;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  uvec4 texel = texelFetch(source, i);
  imageStore(target, i, imageLoad(target, i) + float(texel.r + 1000 * texel.a));
}
