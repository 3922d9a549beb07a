// Samples at one point. Each image has its own sampler, and one is sampled inside a function.
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform utexture2D counts;
layout(binding = 2) uniform sampler counts_sampler;
layout(binding = 3) uniform texture3D volume;
layout(binding = 4) uniform sampler volume_sampler;
layout(binding = 5) buffer Result { vec4 texels[3]; } result;
layout(push_constant) uniform Constants { float x; };

vec4 from_volume() { return textureLod(sampler3D(volume, volume_sampler), vec3(x, 0.5, 0.5), 0); }

void main() {
  result.texels[0] = textureLod(picture, vec2(x, 0.5), 0);
  result.texels[1] = vec4(textureLod(usampler2D(counts, counts_sampler), vec2(x, 0.5), 0));
  result.texels[2] = from_volume();
}
