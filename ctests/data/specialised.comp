#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint first = 10;
layout(constant_id = 1) const int second = -20;
layout(constant_id = 2) const float third = 30.0;
layout(binding = 0) buffer Output { uint words[3]; };

void main() {
  words[0] = first;
  words[1] = uint(second);
  words[2] = uint(third);
}
