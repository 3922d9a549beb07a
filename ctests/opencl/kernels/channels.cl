// The read tells clspv what kind of texel the image holds.
#define CHANNELS(name, read)                                     \
  kernel void name(global int* out, read_only image2d_t image) { \
    out[0] = get_image_channel_order(image);                     \
    out[1] = get_image_channel_data_type(image);                 \
    out[2] = read(image, (int2)0).x;                             \
  }

CHANNELS(real_channels, read_imagef)
CHANNELS(signed_channels, read_imagei)
CHANNELS(unsigned_channels, read_imageui)
