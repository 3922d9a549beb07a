// clspv crashes if this shares a file with read_volume.
kernel void sample_volume(read_only image3d_t volume, sampler_t sampler, float4 point, global float4* out) {
  *out = read_imagef(volume, sampler, point);
}
