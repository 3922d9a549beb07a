kernel void paint_volume(write_only image3d_t volume) {
  int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  write_imagei(volume, at, (int4)(at.xyz, -7));
}

kernel void read_volume(read_only image3d_t volume, sampler_t sampler, global int4* out) {
  int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0), size = get_image_dim(volume);
  out[at.x + size.x * (at.y + size.y * at.z)] = read_imagei(volume, sampler, at) + 100 * size;
}
