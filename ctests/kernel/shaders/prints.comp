#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int data[]; };

void main() {
  debugPrintfEXT("%d %.1f %v2u %u", data[0], 0.5 * data[0], uvec2(3, 4), data[0] < 0);
  debugPrintfEXT("done\n");
  data[1] = 1;
}
