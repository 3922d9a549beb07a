#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) uniform uimageBuffer texels;
void main() { imageStore(texels, 1, imageLoad(texels, 0) + imageSize(texels)); }
