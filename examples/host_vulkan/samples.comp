// The host's own kernel: it writes the samples 1, 2, 3 and 4.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Samples { float samples[]; };

void main() { samples[gl_LocalInvocationIndex] = float(gl_LocalInvocationIndex + 1); }
