kernel void sample(read_only image2d_t image, sampler_t sampler, global const float2* points, global float4* out) {
  out[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]);
}

kernel void paint(write_only image2d_t image) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(image, at, (float4)(at.x, at.y, get_image_width(image), get_image_height(image)));
}

kernel void double_row(read_only image1d_t from, write_only image1d_t to) {
  int x = get_global_id(0);
  write_imageui(to, x, 2 * read_imageui(from, x));
}

kernel void read_layers(read_only image2d_array_t layers, global uint* out) {
  int layer = get_global_id(0);
  out[layer] = read_imageui(layers, (int4)(1, 0, layer, 0)).x + 100 * get_image_array_size(layers);
}
