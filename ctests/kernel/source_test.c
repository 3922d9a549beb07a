// GLSL, HLSL and Slang through their compilers, and text in a language that was not asked for.

#include "fixture.h"

static const char glsl[] =
    "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { uint o; };\nvoid main() { o = VALUE; }\n";

static iree_status_t compile(const char* language, const char* text, const char* options, iree_byte_span_t* spirv) {
  return halyard_source_compile(NULL, language, iree_make_cstring_view(text), options, iree_make_timeout_ms(60000),
                                iree_allocator_system(), spirv);
}

// Runs and frees a module that writes one word.
static uint32_t word_from(iree_byte_span_t spirv) {
  halyard_kernel_t* kernel = new_kernel(iree_make_const_byte_span(spirv.data, spirv.data_length));
  iree_allocator_free(iree_allocator_system(), spirv.data);
  iree_hal_buffer_t* out = give_buffer(kernel, "o", NULL, 4);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  return word_at(out, 0);
}

KERNEL_TEST(text_is_compiled_with_its_defines) {
  const char* hlsl = "RWStructuredBuffer<uint> o;\n[numthreads(1, 1, 1)] void main() { o[0] = VALUE; }";
  const char *languages[] = {"glsl", "HLSL", "slang"}, *texts[] = {glsl, hlsl, hlsl};
  iree_byte_span_t spirv;
  for (int i = 0; i < 3; ++i) {
    OK(compile(languages[i], texts[i], "-D 'VALUE=6 * 7'", &spirv));
    EXPECT_EQ(word_from(spirv), 42);
    REFUSED(INVALID, "VALUE", compile(languages[i], texts[i], NULL, &spirv));
  }
  REFUSED(INVALID, "`cuda` is not a language", compile("cuda", glsl, NULL, &spirv));
  REFUSED(INVALID, "would change glslang's output", compile("glsl", glsl, "-o x", &spirv));
}

KERNEL_TEST(a_file_is_compiled_by_its_extension) {
  iree_byte_span_t spirv;
  OK(halyard_source_compile_file(NULL, "kernel/shaders/constant.comp", "-DVALUE=9", iree_infinite_timeout(),
                                 iree_allocator_system(), &spirv));
  EXPECT_EQ(word_from(spirv), 9);
  halyard_kernel_t* kernel = kernel_from_file("kernel/shaders/constant.comp");
  iree_hal_buffer_t* out = give_buffer(kernel, "o", NULL, 4);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(word_at(out, 0), 5);
}

KERNEL_TEST(source_that_is_loaded_as_bytes_is_called_what_it_is) {
  const char* rows[][2] = {{glsl, "this is GLSL"},
                           {"__kernel void f(__global int* a) {}", "this is OpenCL C"},
                           {"[numthreads(1, 1, 1)]\nvoid main() {}", "this is HLSL"},
                           {"\n<!DOCTYPE html>\n<html></html>", "web page"},
                           {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"}};
  for (size_t i = 0; i < COUNT_OF(rows); ++i) {
    halyard_kernel_t* kernel = NULL;
    REFUSED(INVALID, rows[i][1], halyard_kernel_load(device, rows[i][0], strlen(rows[i][0]), NULL, &kernel));
  }
}
