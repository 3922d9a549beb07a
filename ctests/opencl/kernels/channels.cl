kernel void channels(global int* out, read_only image2d_t image) {
  out[0] = get_image_channel_order(image);
  out[1] = get_image_channel_data_type(image);
}
