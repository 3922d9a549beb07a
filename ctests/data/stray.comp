#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Own { uint words[]; } own;
layout(binding = 1) buffer Seen { uint words[]; } seen;

// Nearly every index into `own` is out of range, on one side or the other.
void main() {
  int near = int(gl_GlobalInvocationID.x) - 512;
  seen.words[gl_GlobalInvocationID.x] = own.words[near] | own.words[near * 4099];
  own.words[near] = 7;
}
