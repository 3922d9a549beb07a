// Mirrors an image of each dimension along x, and reports the first texel that it read.
#version 450
#if defined(SIGNED)
#define TYPED(name) i##name
#elif defined(UNSIGNED)
#define TYPED(name) u##name
#else
#define TYPED(name) name
#endif
layout(binding = 0) uniform TYPED(sampler1D) source0;
layout(binding = 1) uniform TYPED(sampler2D) source1;
layout(binding = 2) uniform TYPED(sampler2DArray) source2;
layout(binding = 3) uniform TYPED(sampler3D) source3;
layout(binding = 4) uniform TYPED(sampler1DArray) source4;
layout(set = 1, binding = 0) uniform writeonly TYPED(image1D) target0;
layout(set = 1, binding = 1) uniform writeonly TYPED(image2D) target1;
layout(set = 1, binding = 2) uniform writeonly TYPED(image2DArray) target2;
layout(set = 1, binding = 3) uniform writeonly TYPED(image3D) target3;
layout(set = 1, binding = 4) uniform writeonly TYPED(image1DArray) target4;
layout(set = 2, binding = 0) buffer First { vec4 texel; } first;

void main() {
  ivec3 from = ivec3(gl_GlobalInvocationID), to = ivec3(textureSize(source0, 0) - 1 - from.x, from.yz);
  if (from == ivec3(0)) first.texel = vec4(texelFetch(source0, 0, 0));
  if (from.yz == ivec2(0)) imageStore(target0, to.x, texelFetch(source0, from.x, 0));
  if (from.z == 0) imageStore(target1, to.xy, texelFetch(source1, from.xy, 0));
  imageStore(target2, to, texelFetch(source2, from, 0));
  imageStore(target3, to, texelFetch(source3, from, 0));
  if (from.z == 0) imageStore(target4, to.xy, texelFetch(source4, from.xy, 0));
}
