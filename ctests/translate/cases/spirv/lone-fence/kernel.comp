#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint o[]; };
void main() { o[0] = 1; memoryBarrier(); o[1] = 2; }
