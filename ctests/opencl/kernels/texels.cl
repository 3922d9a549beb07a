kernel void swap_texels(read_only image1d_buffer_t from, write_only image1d_buffer_t to) {
  int x = get_global_id(0);
  write_imagef(to, x, read_imagef(from, x).wzyx);
}
