#version 450
layout(local_size_x = 2) in;
layout(binding = 0) coherent buffer B { uint o[]; };
void main() { uint i = gl_LocalInvocationID.x; o[i] = i + 5; memoryBarrierBuffer(); barrier(); o[2 + i] = o[1 - i]; }
