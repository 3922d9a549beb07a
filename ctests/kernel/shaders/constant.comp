#version 450
#ifndef VALUE
#define VALUE 5
#endif
layout(local_size_x = 1) in;
layout(binding = 0) buffer Out { uint o; };

void main() { o = VALUE; }
