#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { vec2 a, b, c; };
void main() { precise vec2 difference = a * b - c; c = difference; }
