#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { mat4 big; mat2 small; float x[4]; };
void main() {
  small = inverse(mat2(big)); big = inverse(big);
  x = float[](reflect(x[0], x[1]), faceforward(x[0], x[1], x[2]), refract(x[3], x[1], 0.5), normalize(-x[2]));
}
