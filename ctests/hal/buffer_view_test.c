// Buffer views: their shapes, contents and text.

#include "../support/counting_allocator.h"
#include "../support/printed.h"
#include "mock/device.h"

#define DENSE IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR
#define I16 IREE_HAL_ELEMENT_TYPE_INT_16
#define DIMS(...) ((const iree_hal_dim_t[]){__VA_ARGS__})

static iree_status_t parse(const char* text,
                           iree_hal_buffer_view_t** out_view) {
  iree_hal_device_t* device = mock_device("d");
  iree_status_t status = iree_hal_buffer_view_parse(IREE_SV(text), device,
                                                    shared_heap(), out_view);
  iree_hal_device_release(device);
  return status;
}

// Releases the view. The text is valid until the next call.
static iree_string_view_t shown(iree_hal_buffer_view_t* view, size_t limit) {
  static char text[256];
  size_t length = 0;
  OK(iree_hal_buffer_view_format(view, limit, sizeof(text), text, &length));
  iree_hal_buffer_view_release(view);
  EXPECT_EQ(length, strlen(text));
  return IREE_SV(text);
}

TEST(a_view_describes_and_holds_its_buffer) {
  counter_t counter = {0};
  iree_hal_buffer_t* x = mock_buffer("x", 48, HOST_MEMORY, ANY_USAGE);
  iree_hal_buffer_view_t *view = NULL, *like = NULL;
  OK(iree_hal_buffer_view_create(x, 3, DIMS(2, 3, 4), I16, DENSE,
                                 counting(&counter), &view));
  OK(iree_hal_buffer_view_create_like(x, view, counting(&counter), &like));
  mock_forget();
  iree_hal_buffer_release(x);
  iree_hal_buffer_view_retain(like);
  iree_hal_buffer_view_release(like);
  iree_hal_buffer_view_release(view);
  EXPECT(iree_hal_buffer_view_buffer(like) == x);
  EXPECT_EQ(iree_hal_buffer_view_shape_rank(like), 3);
  EXPECT_EQ(iree_hal_buffer_view_shape_dims(like)[1], 3);
  EXPECT_EQ(iree_hal_buffer_view_shape_dim(like, 2), 4);
  EXPECT_EQ(iree_hal_buffer_view_element_count(like), 24);
  EXPECT_EQ(iree_hal_buffer_view_element_size(like), 2);
  EXPECT_EQ(iree_hal_buffer_view_byte_length(like), 48);
  EXPECT_EQ(iree_hal_buffer_view_element_type(like), I16);
  EXPECT_EQ(iree_hal_buffer_view_encoding_type(like), DENSE);
  CALLED("");
  iree_hal_buffer_view_destroy(like);
  CALLED("x.destroy");
  EXPECT_EQ(counter.live, 0);
}

TEST(reshape_keeps_the_rank_and_the_element_count) {
  iree_hal_buffer_view_t* view = NULL;
  OK(parse("2x3xi16=1 2 3 4 5 6", &view));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_buffer_view_reshape(view, DIMS(6), 1));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_buffer_view_reshape(view, DIMS(2, 4), 2));
  OK(iree_hal_buffer_view_reshape(view, DIMS(3, 2), 2));
  iree_hal_dim_t dims[2];
  size_t rank = 0;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_view_shape(view, 1, dims, &rank));
  EXPECT_EQ(rank, 2);
  OK(iree_hal_buffer_view_shape(view, 2, dims, &rank));
  EXPECT(dims[0] == 3 && dims[1] == 2);
  EXPECT_TEXT(shown(view, 99), "3x2xi16=[1 2][3 4][5 6]");
}

TEST(offsets_and_ranges_are_row_major) {
  const iree_hal_dim_t* dims = DIMS(2, 3, 4);
  size_t offset = 0, length = 0;
  OK(iree_hal_buffer_compute_view_size(3, dims, I16, DENSE, &length));
  EXPECT_EQ(length, 48);
  OK(iree_hal_buffer_compute_view_offset(3, dims, I16, DENSE, 3, DIMS(1, 2, 3),
                                         &offset));
  EXPECT_EQ(offset, 46);
  OK(iree_hal_buffer_compute_view_range(3, dims, I16, DENSE, 3, DIMS(1, 1, 0),
                                        3, DIMS(1, 2, 4), &offset, &length));
  EXPECT(offset == 32 && length == 16);
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "",
          iree_hal_buffer_compute_view_size(
              3, dims, I16, IREE_HAL_ENCODING_TYPE_OPAQUE, &length));

  iree_hal_buffer_view_t* view = NULL;
  OK(parse("3x4xi16", &view));
  OK(iree_hal_buffer_view_compute_offset(view, 2, DIMS(2, 1), &offset));
  EXPECT_EQ(offset, 18);
  OK(iree_hal_buffer_view_compute_range(view, 2, DIMS(1, 1), 2, DIMS(1, 3),
                                        &offset, &length));
  EXPECT(offset == 10 && length == 6);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_view_compute_offset(view, 2, DIMS(0, 4), &offset));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_buffer_view_compute_offset(view, 1, DIMS(0), &offset));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "",
          iree_hal_buffer_view_compute_range(view, 2, DIMS(0, 0), 2, DIMS(2, 2),
                                             &offset, &length));
  iree_hal_buffer_view_release(view);
}

static iree_status_t count_up(iree_hal_buffer_mapping_t* mapping, void* first) {
  int16_t* values = (int16_t*)mapping->contents.data;
  for (size_t i = 0; i < mapping->contents.data_length / 2; ++i) {
    values[i] = (int16_t)(*(int*)first + i);
  }
  return *(int*)first < 0 ? iree_make_status(IREE_STATUS_CANCELLED, "negative")
                          : iree_ok_status();
}

TEST(a_new_view_is_filled_from_bytes_or_a_callback) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_params_t params = {.type = DEVICE_MEMORY};
  iree_hal_buffer_view_t* view = NULL;
  OK(iree_hal_buffer_view_allocate_buffer_copy(
      device, shared_heap(), 1, DIMS(3), I16, DENSE, params,
      iree_make_const_byte_span((int16_t[]){-1, 0, 9}, 6), &view));
  EXPECT_TEXT(shown(view, 99), "3xi16=-1 0 9");
  OK(iree_hal_buffer_view_generate_buffer(device, shared_heap(), 1, DIMS(3),
                                          I16, DENSE, params, count_up,
                                          &(int){7}, &view));
  EXPECT_TEXT(shown(view, 99), "3xi16=7 8 9");
  REFUSED(IREE_STATUS_CANCELLED, "negative",
          iree_hal_buffer_view_generate_buffer(device, shared_heap(), 1,
                                               DIMS(3), I16, DENSE, params,
                                               count_up, &(int){-1}, &view));
  iree_hal_device_release(device);
}

TEST(parsed_text_prints_in_its_usual_form) {
  static const char* const cases[][2] = {
      {"f32=1.5", "f32=1.5"},
      {"2x2xi32=1,2,3,4", "2x2xi32=[1 2][3 4]"},
      {"2x1x2xui8=[[1 2]][[3 255]]", "2x1x2xui8=[[1 2]][[3 255]]"},
      {" \"3xsi64=-7\" ", "3xsi64=-7 -7 -7"},
      {"2xf64", "2xf64=0 0"},
      {"2xf16=0.5 -2", "2xf16=0.5 -2"},
      {"2xbf16=1 256", "2xbf16=1 256"},
      {"3xf32=inf nan 1e10", "3xf32=INF NAN 1E+10"},
      {"0xi32=", "0xi32="}};
  iree_hal_buffer_view_t* view = NULL;
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    OK(parse(cases[i][0], &view));
    EXPECT_TEXT(shown(view, 99), cases[i][1]);
  }
}

TEST(malformed_text_is_refused) {
  iree_hal_buffer_view_t* view = NULL;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", parse("", &view));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", parse("2xq32=1 2", &view));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", parse("-2xi32=1 2", &view));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", parse("2xi32=1 two", &view));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", parse("2xi32=1 2 3", &view));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", parse("3xi32=1 2", &view));
}

TEST(every_way_of_printing_stops_at_the_element_limit) {
  const char* expected = "2x2xi8=[1 2][3...]";
  iree_hal_buffer_view_t* view = NULL;
  OK(parse("2x2xi8=1 2 3 4", &view));
  size_t length = 0;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_view_format(view, 3, 0, NULL, &length));
  EXPECT_EQ(length, strlen(expected));
  FILE* file = tmpfile();
  OK(iree_hal_buffer_view_fprint(file, view, 3, iree_allocator_system()));
  EXPECT_TEXT(printed(file), expected);
  iree_string_builder_t builder;
  iree_string_builder_initialize(iree_allocator_system(), &builder);
  OK(iree_hal_buffer_view_append_to_builder(view, 3, &builder));
  EXPECT_TEXT(iree_string_builder_view(&builder), expected);
  iree_string_builder_deinitialize(&builder);
  EXPECT_TEXT(shown(view, 3), expected);
}
