// Paths are UTF-8, on Windows too, where C's own functions take the system's code page.

#include "support/device.h"
#include "support/system.h"

#define NAME "gr\xC3\xB6\xC3\x9F" "e \xE6\xA0\xB8.wgsl"
#define WIDE_NAME L"gr\u00F6\u00DFe \u6838.wgsl"

DEVICE_TEST(a_kernel_loads_from_a_file_whose_name_is_not_ascii) {
  char folder[kPathSize], path[kPathSize];
  make_temporary_folder(folder);
  join_path(path, folder, NAME);
#ifdef _WIN32
  wchar_t wide[kPathSize];
  mbstowcs(wide, folder, kPathSize);
  FILE* file = _wfopen(wcscat(wide, L"/" WIDE_NAME), L"w");
#else
  FILE* file = fopen(path, "w");
#endif
  EXPECT(file);
  fputs("@group(0) @binding(0) var<storage, read_write> word: u32;\n@compute @workgroup_size(1) fn main() { word = 7; }\n", file);
  fclose(file);
  halyard_kernel_t* kernel = NULL;
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  OK(halyard_kernel_load_file(device, path, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "word", word));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(word_at(word, 0), 7);
  halyard_kernel_release(kernel);
#ifdef _WIN32
  EXPECT_EQ(_wremove(wide), 0);
#endif
  remove_flat_folder(folder);
}
