// Compiles an OpenCL C edge filter, runs it on a picture, and writes both pictures side by side.
//
//   image_filter filter.cl OUTPUT.png

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halyard/halyard.h"

enum { WIDTH = 240, HEIGHT = 160 };
static const float gain = 0.6f;

typedef uint8_t picture_t[HEIGHT][WIDTH][4];

static void check(iree_status_t status) {
  if (iree_status_is_ok(status)) return;
  iree_status_fprint(stderr, status);
  exit(2);
}

static void filter(const char* source_path, picture_t input, picture_t output) {
  iree_allocator_t allocator = iree_allocator_system();
  iree_byte_span_t spirv;
  check(halyard_clspv_compile_file(NULL, source_path, NULL, iree_make_timeout_ms(60000), allocator, &spirv));

  iree_hal_device_t* device;
  halyard_kernel_t* kernel;
  halyard_image_t *from, *to;
  check(halyard_device_create(NULL, allocator, &device));
  check(halyard_kernel_load(device, spirv.data, spirv.data_length, "edges", &kernel));
  check(halyard_image_create(device, "rgba8", 2, (uint32_t[]){WIDTH, HEIGHT}, 0, &from));
  check(halyard_image_create(device, "rgba8", 2, (uint32_t[]){WIDTH, HEIGHT}, 0, &to));
  check(halyard_image_write(from, input, sizeof(picture_t)));

  check(halyard_kernel_set_image(kernel, "input", from));
  check(halyard_kernel_set_image(kernel, "output", to));
  check(halyard_kernel_set_f32(kernel, "gain", gain));
  check(halyard_kernel_run_range(kernel, 2, (size_t[]){WIDTH, HEIGHT}, NULL, NULL));
  check(halyard_image_read(to, output, sizeof(picture_t)));

  halyard_image_release(from);
  halyard_image_release(to);
  halyard_kernel_release(kernel);
  iree_hal_device_release(device);
  iree_allocator_free(allocator, spirv.data);
}

// A boat at sea.
static uint32_t colour_at(int x, int y) {
  if (y > 122 + 3 * sin(x / 7.0)) return y > 142 + 3 * sin(x / 9.0 + 1) ? 0x0b3a66 : 0x1768a8;
  if (y > 108 && abs(x - 105) < 60 - (y - 108)) return 0xb5322a;
  if (y > 14 && y <= 108 && abs(x - 105) < 2) return 0x4a3020;
  if (y < 102 && x > 109 && x - 109 < (y - 18) * 0.6) return 0xfdfbf2;
  if (y < 102 && x < 101 && 101 - x < (y - 30) * 0.65) return 0xf28c28;
  return hypot(x - 195, y - 38) < 20 ? 0xffdd44 : 0x6fb4ee + 0x020100 * (uint32_t)(y / 5);
}

static int clamp(int value, int limit) { return value < 0 ? 0 : value < limit ? value : limit - 1; }

// The same filter on the CPU, for one channel of one pixel.
static double edge_at(picture_t input, int x, int y, int channel) {
  double across = 0, down = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      int value = input[clamp(y + dy, HEIGHT)][clamp(x + dx, WIDTH)][channel];
      across += value * dx * (2 - dy * dy);
      down += value * dy * (2 - dx * dx);
    }
  }
  return fmin(255, gain * hypot(across, down));
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: image_filter filter.cl OUTPUT.png\n");
    return 2;
  }
  static picture_t input, output;
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      uint32_t colour = colour_at(x, y);
      memcpy(input[y][x], (uint8_t[]){colour >> 16, colour >> 8, colour, 255}, 4);
    }
  }
  filter(argv[1], input, output);

  static uint8_t both[HEIGHT][2][WIDTH][4];
  int wrong = 0;
  for (int y = 0; y < HEIGHT; ++y) {
    memcpy(both[y][0], input[y], sizeof input[y]);
    memcpy(both[y][1], output[y], sizeof output[y]);
    for (int i = 0; i < 3 * WIDTH; ++i) wrong += fabs(output[y][i / 3][i % 3] - edge_at(input, i / 3, y, i % 3)) > 1;
  }
  png_image png = {.version = PNG_IMAGE_VERSION, .width = 2 * WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
  if (!png_image_write_to_file(&png, argv[2], 0, both, 0, NULL)) {
    fprintf(stderr, "%s: %s\n", argv[2], png.message);
    return 2;
  }
  printf("Wrote %s; %d of %d values differ from the CPU's\n", argv[2], wrong, 3 * WIDTH * HEIGHT);
  return wrong != 0;
}
