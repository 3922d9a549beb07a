// Compiling with the real compiler. This is the one program here that needs clspv when it runs.

#define _GNU_SOURCE
#include "folder.h"
#include "launch.h"

static void (*source_body)(void);

static void with_clspv(void) {
  OK(halyard_options_set(options, "clspv", CLSPV));
  run_and_release(source_body);
}

#define SOURCE_TEST(name)            \
  static void source_##name(void);   \
  DEVICE_TEST(name) {                \
    source_body = source_##name;     \
    run_in_folder(with_clspv);       \
  }                                  \
  static void source_##name(void)

#define WRITES_ANSWER "kernel void answer(global int* out) { *out = ANSWER; }"

static int32_t answer_in(iree_const_byte_span_t spirv) {
  halyard_kernel_t* kernel = kernel_in(spirv, NULL);
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  OK(run_items(kernel, 1, 1));
  return (int32_t)word_at(out, 0);
}

static int32_t answer_of_text(const char* source, const char* flags) {
  iree_const_byte_span_t spirv = {0};
  OK(compile_text(source, flags, &spirv));
  return answer_in(spirv);
}

static int32_t answer_of_file(const char* path, const char* flags) {
  iree_const_byte_span_t spirv = {0};
  OK(compile_file(path, flags, &spirv));
  return answer_in(spirv);
}

SOURCE_TEST(a_definition_keeps_its_spaces_and_quotes) {
  EXPECT_EQ(answer_of_text(WRITES_ANSWER, "-D \"ANSWER=(6 * 7 + '$')\""), 42 + '$');
}

SOURCE_TEST(a_byte_order_mark_and_crlf_change_nothing) {
  const char* source = "\xef\xbb\xbf#define ANSWER \\\r\n  5\r\n" WRITES_ANSWER "\r\n";
  write_file("KERNEL.CL", source);
  EXPECT_EQ(answer_of_file("KERNEL.CL", NULL), 5);
  EXPECT_EQ(answer_of_text(source, NULL), 5);
}

SOURCE_TEST(a_cached_module_follows_headers_beside_the_file_and_in_other_folders) {
  OK(halyard_options_set(options, "cache_dir", "cache"));
  EXPECT(mkdir("my $kernels", 0700) == 0 && mkdir("my headers", 0700) == 0);
  write_file("my $kernels/a.cl", "#include \"near.h\"\n#include <far.h>\n" WRITES_ANSWER);
  write_file("my $kernels/near.h", "#define ANSWER (FAR + 1)\n");
  write_file("near.h", "#error This is not beside the source.\n");
  write_file("my headers/far.h", "#define FAR 10\n");
  EXPECT_EQ(answer_of_file("my $kernels/a.cl", "-I 'my headers'"), 11);
  EXPECT_EQ(answer_of_file("my $kernels/a.cl", "-I 'my headers'"), 11);
  write_file("my headers/far.h", "#define FAR 20\n");
  EXPECT_EQ(answer_of_file("my $kernels/a.cl", "-I 'my headers'"), 21);
}

SOURCE_TEST(text_finds_headers_in_the_working_directory) {
  write_file("answer.h", "#define ANSWER -3\n");
  EXPECT_EQ(answer_of_text("#include \"answer.h\"\n" WRITES_ANSWER, NULL), -3);
}

SOURCE_TEST(an_error_gives_its_file_line_and_column) {
  write_file("wrong.cl", "\n" WRITES_ANSWER);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "wrong.cl:2:46: error: use of undeclared identifier 'ANSWER'",
          compile_file("wrong.cl", NULL, NULL));
}

SOURCE_TEST(an_unknown_option_is_a_status) {
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "-no-such-option", compile_text(WRITES_ANSWER, "-no-such-option", NULL));
}
