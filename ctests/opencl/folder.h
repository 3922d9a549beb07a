// A folder of the test's own as the working directory, and short ways to compile in it.

#ifndef HALYARD_CTESTS_OPENCL_FOLDER_H_
#define HALYARD_CTESTS_OPENCL_FOLDER_H_

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/device.h"

static halyard_options_t* options;

static inline int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static inline void run_in_folder(void (*body)(void)) {
  char folder[4096];
  snprintf(folder, sizeof folder, "%s/halyard-opencl-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  EXPECT(mkdtemp(folder) && chdir(folder) == 0);
  OK(halyard_options_create(iree_allocator_system(), &options));
  OK(halyard_options_set(options, "cache_dir", ""));
  body();
  halyard_options_release(options);
  EXPECT(chdir("/") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

#define FOLDER_TEST(name)                    \
  static void body_##name(void);             \
  TEST(name) { run_in_folder(body_##name); } \
  static void body_##name(void)

static inline void write_file(const char* path, const char* text) {
  FILE* file = fopen(path, "wb");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// The result lasts as scratch memory does. `out_spirv` may be NULL.
static inline iree_status_t keep(iree_status_t status, iree_byte_span_t* made, iree_const_byte_span_t* out_spirv) {
  EXPECT_EQ(made->data != NULL, iree_status_is_ok(status));
  if (made->data && out_spirv) {
    *out_spirv = iree_make_const_byte_span(memcpy(scratch(made->data_length), made->data, made->data_length),
                                           made->data_length);
  }
  iree_allocator_free(iree_allocator_system(), made->data);
  return status;
}

static inline iree_status_t compile_text(const char* source, const char* flags, iree_const_byte_span_t* out_spirv) {
  iree_byte_span_t made;
  iree_string_view_t text = iree_make_cstring_view(source);
  return keep(halyard_clspv_compile(options, text, flags, PATIENTLY, iree_allocator_system(), &made), &made, out_spirv);
}

static inline iree_status_t compile_file(const char* path, const char* flags, iree_const_byte_span_t* out_spirv) {
  iree_byte_span_t made;
  return keep(halyard_clspv_compile_file(options, path, flags, PATIENTLY, iree_allocator_system(), &made), &made,
              out_spirv);
}

#endif  // HALYARD_CTESTS_OPENCL_FOLDER_H_
