// File handles, the streams opened on them, and a host's own stream.

#include "../support/check.h"
#include "../support/counting_allocator.h"

#define READ_WRITE (IREE_IO_FILE_ACCESS_READ | IREE_IO_FILE_ACCESS_WRITE)
#define READABLE (IREE_IO_STREAM_MODE_READABLE | IREE_IO_STREAM_MODE_SEEKABLE)
#define WRITABLE (IREE_IO_STREAM_MODE_WRITABLE | IREE_IO_STREAM_MODE_SEEKABLE)
#define MAPPABLE IREE_IO_STREAM_MODE_MAPPABLE

static iree_io_file_handle_t* file_of(char* text) {
  iree_io_file_handle_t* file = NULL;
  OK(iree_io_file_handle_wrap_host_allocation(
      READ_WRITE, iree_make_byte_span(text, strlen(text)),
      iree_io_file_handle_release_callback_null(), iree_allocator_system(),
      &file));
  return file;
}

static iree_io_stream_t* stream_of(char* text, iree_io_stream_mode_t mode) {
  iree_io_file_handle_t* file = file_of(text);
  iree_io_stream_t* stream = NULL;
  OK(iree_io_stream_open(mode, file, 0, iree_allocator_system(), &stream));
  iree_io_file_handle_release(file);
  return stream;
}

static void note_length(void* user_data, iree_io_file_handle_primitive_t file) {
  *(size_t*)user_data += file.value.host_allocation.data_length;
}

TEST(a_handle_lives_until_its_last_stream_is_released) {
  counter_t counter = {0};
  uint8_t bytes[5] = {1, 2, 3, 4, 5};
  size_t released = 0;
  iree_io_file_handle_t* file = NULL;
  OK(iree_io_file_handle_wrap(
      IREE_IO_FILE_ACCESS_READ,
      (iree_io_file_handle_primitive_t){
          IREE_IO_FILE_HANDLE_TYPE_HOST_ALLOCATION, {{bytes, 5}}},
      (iree_io_file_handle_release_callback_t){note_length, &released},
      counting(&counter), &file));
  EXPECT_EQ(iree_io_file_handle_access(file), IREE_IO_FILE_ACCESS_READ);
  EXPECT_EQ(iree_io_file_handle_type(file),
            IREE_IO_FILE_HANDLE_TYPE_HOST_ALLOCATION);
  EXPECT(iree_io_file_handle_value(file).host_allocation.data == bytes);
  OK(iree_io_file_handle_flush(file));
  iree_io_stream_t* stream = NULL;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_io_stream_open(READABLE, file, 6, counting(&counter), &stream));
  OK(iree_io_stream_open(READABLE, file, 2, counting(&counter), &stream));
  iree_io_file_handle_retain(file);
  iree_io_file_handle_release(file);
  iree_io_file_handle_release(file);
  uint8_t byte = 0;
  OK(iree_io_stream_read(stream, 1, &byte, NULL));
  EXPECT(byte == 3 && released == 0);
  iree_io_stream_release(stream);
  EXPECT(released == 5 && counter.live == 0);
}

TEST(a_short_read_needs_somewhere_to_put_its_length) {
  iree_io_stream_t* stream = stream_of((char[]){"abcdef"}, READABLE);
  EXPECT(iree_all_bits_set(iree_io_stream_mode(stream), READABLE));
  EXPECT_EQ(iree_io_stream_length(stream), 6);
  char text[8];
  iree_host_size_t length = 0;
  OK(iree_io_stream_read(stream, 4, text, NULL));
  EXPECT(!iree_io_stream_is_eos(stream));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_io_stream_read(stream, 4, text, NULL));
  OK(iree_io_stream_read(stream, 4, text + 4, &length));
  EXPECT_TEXT(iree_make_string_view(text, 4 + length), "abcdef");
  EXPECT(iree_io_stream_is_eos(stream));
  iree_io_stream_release(stream);
}

TEST(seeks_stay_inside_the_stream) {
  iree_io_stream_t* stream = stream_of((char[]){"0123456789"}, READABLE);
  OK(iree_io_stream_seek(stream, IREE_IO_STREAM_SEEK_FROM_END, -3));
  EXPECT_EQ(iree_io_stream_offset(stream), 7);
  OK(iree_io_stream_seek(stream, IREE_IO_STREAM_SEEK_FROM_CURRENT, -2));
  EXPECT_EQ(iree_io_stream_offset(stream), 5);
  OK(iree_io_stream_seek_to_alignment(stream, 4));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_io_stream_seek_to_alignment(stream, 3));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_io_stream_seek(stream, IREE_IO_STREAM_SEEK_SET, 11));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_io_stream_seek(stream, IREE_IO_STREAM_SEEK_FROM_CURRENT, -9));
  EXPECT_EQ(iree_io_stream_offset(stream), 8);
  iree_io_stream_release(stream);
}

TEST(writes_land_in_the_file_and_stop_at_its_end) {
  char text[] = "..........";
  iree_io_stream_t* stream = stream_of(text, WRITABLE);
  OK(iree_io_stream_write(stream, 2, "ab"));
  OK(iree_io_stream_write_char(stream, 'c'));
  OK(iree_io_stream_write_string(stream, IREE_SV("de")));
  OK(iree_io_stream_fill(stream, 2, "xy", 2));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_io_stream_write(stream, 2, "##"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_io_stream_fill(stream, 1, "###", 3));
  EXPECT_TEXT(IREE_SV(text), "abcdexyxy.");
  iree_io_stream_release(stream);
}

TEST(mappings_point_into_the_file_and_advance) {
  char text[] = "abcdef";
  iree_io_stream_t* stream = stream_of(text, READABLE | WRITABLE | MAPPABLE);
  iree_const_byte_span_t in;
  iree_byte_span_t out;
  OK(iree_io_stream_map_read(stream, 2, &in));
  OK(iree_io_stream_map_write(stream, 3, &out));
  EXPECT((const char*)in.data == text && in.data_length == 2);
  EXPECT((char*)out.data == text + 2 && out.data_length == 3);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_io_stream_map_read(stream, 2, &in));
  iree_io_stream_release(stream);
}

TEST(streams_and_files_are_copied_into_streams) {
  char from[] = "0123456789", to[] = "........";
  iree_io_stream_t* source = stream_of(from, READABLE);
  iree_io_stream_t* target = stream_of(to, WRITABLE);
  iree_io_file_handle_t* file = file_of(from);
  OK(iree_io_stream_copy(source, target, 3));
  OK(iree_io_stream_write_file(target, file, 6, 4, iree_allocator_system()));
  EXPECT_TEXT(IREE_SV(to), "0126789.");
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_io_stream_copy(source, target, 2));
  iree_io_file_handle_release(file);
  iree_io_stream_release(source);
  iree_io_stream_release(target);
}

TEST(a_streams_mode_limits_what_it_does) {
  char text[] = "abcd";
  iree_io_stream_t* in = stream_of(text, READABLE);
  iree_io_stream_t* out = stream_of(text, WRITABLE);
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "",
          iree_io_stream_write_char(in, '#'));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "",
          iree_io_stream_read(out, 1, text, NULL));
  EXPECT_TEXT(IREE_SV(text), "abcd");
  iree_io_stream_release(in);
  iree_io_stream_release(out);
}

// Each function of the host's own stream fails with its arguments as the text.
#define ECHO(...) iree_make_status(IREE_STATUS_CANCELLED, __VA_ARGS__)

typedef struct own_stream_t {
  iree_io_stream_t base;
  int destroyed;
  iree_io_stream_pos_t offset, length;
} own_stream_t;

static own_stream_t* own(iree_io_stream_t* stream) { return (void*)stream; }
static void own_destroy(iree_io_stream_t* s) { own(s)->destroyed += 1; }
static int64_t own_offset(iree_io_stream_t* s) { return own(s)->offset; }
static int64_t own_length(iree_io_stream_t* s) { return own(s)->length; }

static iree_status_t own_seek(iree_io_stream_t* s,
                              iree_io_stream_seek_mode_t mode, int64_t offset) {
  return ECHO("%u seek %d %" PRId64, s->mode, mode, offset);
}

static iree_status_t own_read(iree_io_stream_t* s, size_t capacity, void* data,
                              size_t* out_length) {
  return ECHO("%u read %zu %s %d", s->mode, capacity, (char*)data, !out_length);
}

static iree_status_t own_write(iree_io_stream_t* s, size_t length,
                               const void* data) {
  return ECHO("%u write %.*s.", s->mode, (int)length, (const char*)data);
}

static iree_status_t own_fill(iree_io_stream_t* s, int64_t count,
                              const void* pattern, size_t length) {
  return ECHO("%u fill %" PRId64 " %.*s.", s->mode, count, (int)length,
              (const char*)pattern);
}

static iree_status_t own_map_read(iree_io_stream_t* s, size_t length,
                                  iree_const_byte_span_t* out_span) {
  return ECHO("%u map_read %zu %d", s->mode, length, !out_span);
}

static iree_status_t own_map_write(iree_io_stream_t* s, size_t length,
                                   iree_byte_span_t* out_span) {
  return ECHO("%u map_write %zu %d", s->mode, length, !out_span);
}

TEST(a_hosts_own_stream_gets_each_call) {
  static const iree_io_stream_vtable_t vtable = {
      own_destroy, own_offset, own_length,   own_seek,     own_read,
      own_write,   own_fill,   own_map_read, own_map_write};
  own_stream_t mine = {.base = {.ref_count = 1,
                                .vtable = &vtable,
                                .mode = READABLE | WRITABLE | MAPPABLE},
                       .offset = 3,
                       .length = 9};
  iree_io_stream_t* stream = &mine.base;
  const iree_status_code_t echo = IREE_STATUS_CANCELLED;
  char text[] = "room";
  iree_const_byte_span_t in;
  iree_byte_span_t out;
  EXPECT(iree_io_stream_offset(stream) == 3 &&
         iree_io_stream_length(stream) == 9);
  REFUSED(echo, "27 seek 2 -4",
          iree_io_stream_seek(stream, IREE_IO_STREAM_SEEK_FROM_END, -4));
  REFUSED(echo, "27 read 4 room 1", iree_io_stream_read(stream, 4, text, NULL));
  REFUSED(echo, "27 write ab.", iree_io_stream_write(stream, 2, "abc"));
  REFUSED(echo, "27 fill 5 xy.", iree_io_stream_fill(stream, 5, "xyz", 2));
  REFUSED(echo, "27 map_read 6 0", iree_io_stream_map_read(stream, 6, &in));
  REFUSED(echo, "27 map_write 2 0", iree_io_stream_map_write(stream, 2, &out));
  iree_io_stream_retain(stream);
  iree_io_stream_release(stream);
  EXPECT_EQ(mine.destroyed, 0);
  iree_io_stream_release(stream);
  EXPECT_EQ(mine.destroyed, 1);
  iree_io_stream_destroy(stream);
  EXPECT_EQ(mine.destroyed, 2);
}
