static constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
static constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
static constant sampler_t blend = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
static constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
static constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

kernel void sample(read_only image2d_t image, global float* out) {
  out[0] = read_imagef(image, edge, (int2)(2, 1)).x;
  out[1] = read_imagef(image, edge, (float2)(9.5f, 0.5f)).x;
  out[2] = read_imagef(image, border, (float2)(9.5f, 0.5f)).x;
  out[3] = read_imagef(image, blend, (float2)(2.0f, 0.5f)).x;
  out[4] = read_imagef(image, repeat, (float2)(1.375f, 0.25f)).x;
  out[5] = read_imagef(image, mirror, (float2)(1.375f, 0.25f)).x;
}

kernel void sample_volume(read_only image3d_t volume, global float* out) {
  out[0] = read_imagef(volume, edge, (float4)(2.5f, 0.5f, 1.5f, 0)).x;
  out[1] = read_imagef(volume, edge, (int4)(1, 1, 0, 0)).x;
}

kernel void sample_integers(read_only image2d_t image, global uint* out) {
  out[0] = read_imageui(image, border, (int2)(1, 0)).x;
  out[1] = read_imageui(image, border, (int2)(-1, 0)).x;
}
