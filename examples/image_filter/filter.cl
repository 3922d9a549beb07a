static constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Sobel's edge filter, on each colour by itself.
kernel void edges(read_only image2d_t input, write_only image2d_t output, float gain) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float3 across = 0, down = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      float3 colour = read_imagef(input, nearest, at + (int2)(x, y)).xyz;
      across += colour * (float)(x * (2 - y * y));
      down += colour * (float)(y * (2 - x * x));
    }
  }
  write_imagef(output, at, (float4)(gain * sqrt(across * across + down * down), 1));
}
