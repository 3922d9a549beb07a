// How the clspv program is found, started, stopped and cached. Shell scripts stand in for it.

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>

#include "folder.h"

// Writes SPIR-V's magic number to the file after -o.
#define SUCCEED "printf '\\003\\002\\043\\007' > \"$3\"\n"

static void write_tool(const char* path, const char* script) {
  char text[1024];
  snprintf(text, sizeof text, "#!/bin/sh\necho >> runs\n%s", script);
  write_file(path, text);
  EXPECT_EQ(chmod(path, 0700), 0);
}

static void use_tool(const char* script) {
  write_tool("tool", script);
  OK(halyard_options_set(options, "clspv", "./tool"));
}

static iree_string_view_t contents(const char* path) {
  char* text = scratch(4096);
  FILE* file = fopen(path, "rb");
  size_t size = file ? fread(text, 1, 4096, file) : 0;
  if (file) fclose(file);
  return iree_make_string_view(text, size);
}

static size_t runs(void) { return contents("runs").size; }

// Whether compiling kernel.cl starts the tool.
static bool misses(const char* flags) {
  size_t before = runs();
  iree_const_byte_span_t spirv = {0};
  OK(compile_file("kernel.cl", flags, &spirv));
  EXPECT_EQ(spirv.data_length, 4);
  return runs() > before;
}

static void use_cache(const char* source) {
  use_tool(SUCCEED);
  write_file("kernel.cl", source);
  OK(halyard_options_set(options, "cache_dir", "cache"));
}

FOLDER_TEST(options_reach_the_tool_as_separate_unexpanded_arguments) {
  use_tool("cat > source\n" SUCCEED "shift 3; printf '%s\\n' \"$@\" > arguments\n");
  OK(compile_text("the source", "-DA=$HOME '-DB=two words' -DC=$(date);`date`\r\n-I * >made \"-DD=\\\"s\\\"\"", NULL));
  EXPECT_TEXT(contents("arguments"), "-DA=$HOME\n-DB=two words\n-DC=$(date);`date`\n-I\n*\n>made\n-DD=\"s\"\n");
  EXPECT_TEXT(contents("source"), "the source");
  EXPECT(access("made", F_OK) != 0);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "quote", compile_text("", "-DA='open", NULL));
}

FOLDER_TEST(odd_names_of_the_tool_and_the_source_stay_names) {
  write_tool("my $tool; 'x'", "printf %s \"$1\" > input\n" SUCCEED);
  OK(halyard_options_set(options, "clspv", "./my $tool; 'x'"));
  write_file("-o $(a) b.CL", "source");
  OK(compile_file("-o $(a) b.CL", NULL, NULL));
  EXPECT_TEXT(contents("input"), "./-o $(a) b.CL");
}

FOLDER_TEST(options_that_move_the_output_are_refused) {
  use_tool(SUCCEED);
  const char* flags[] = {"-o elsewhere", "-DA --o=elsewhere", "-output-format=c", "--emit-ir=elsewhere", "@more"};
  for (size_t i = 0; i < COUNT_OF(flags); ++i) {
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "clspv", compile_text("", flags[i], NULL));
  }
  EXPECT_EQ(runs(), 0);
}

FOLDER_TEST(a_tool_that_succeeds_without_a_module_is_an_error) {
  use_tool("echo only the version");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "wrote no module:\nonly the version", compile_text("", NULL, NULL));
  use_tool("echo text > \"$3\"");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "not SPIR-V", compile_text("", NULL, NULL));
}

FOLDER_TEST(a_failure_or_a_crash_carries_the_log) {
  use_tool(SUCCEED "echo first; echo second >&2; exit 3");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "3):\nfirst\nsecond", compile_text("", NULL, NULL));
  use_tool("echo last words; kill -KILL $$");
  REFUSED(IREE_STATUS_ABORTED, "last words", compile_text("", NULL, NULL));
  use_tool("head -c 1000000 /dev/zero | tr '\\0' x; exit 1");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "cut at 65536 bytes", compile_text("", NULL, NULL));
}

FOLDER_TEST(the_time_limit_ends_the_tool_and_what_it_started) {
  use_tool("sleep 100 & sleep 100");
  // The tool's processes inherit this lock, so it is free only once they have all gone.
  int inherited = open("lock", O_CREAT | O_RDWR, 0600), own = open("lock", O_RDWR | O_CLOEXEC);
  EXPECT_EQ(flock(inherited, LOCK_EX), 0);
  iree_byte_span_t spirv;
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "time limit",
          halyard_clspv_compile(options, IREE_SV(""), NULL, iree_make_timeout_ms(300), iree_allocator_system(), &spirv));
  close(inherited);
  EVENTUALLY(flock(own, LOCK_EX | LOCK_NB) == 0);
  close(own);
}

FOLDER_TEST(a_host_that_ignores_its_children_can_compile) {
  use_tool(SUCCEED);
  signal(SIGCHLD, SIG_IGN);
  iree_status_t status = compile_text("", NULL, NULL);
  signal(SIGCHLD, SIG_DFL);
  OK(status);
}

FOLDER_TEST(the_option_comes_before_the_variable_and_that_before_path) {
  write_tool("clspv", "echo from path; exit 1");
  write_tool("variable", "echo from variable; exit 1");
  use_tool("echo from option; exit 1");
  char* path = strcpy(scratch(strlen(getenv("PATH")) + 1), getenv("PATH"));
  setenv("PATH", getcwd(scratch(4096), 4096), 1);
  setenv("HALYARD_CLSPV", "./variable", 1);
  iree_status_t by_option = compile_text("", NULL, NULL);
  halyard_options_release(options);
  options = NULL;
  iree_status_t by_variable = compile_text("", NULL, NULL);
  unsetenv("HALYARD_CLSPV");
  iree_status_t by_path = compile_text("", NULL, NULL);
  remove("clspv");
  iree_status_t missing = compile_text("", NULL, NULL);
  setenv("PATH", path, 1);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "from option", by_option);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "from variable", by_variable);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "from path", by_path);
  REFUSED(IREE_STATUS_NOT_FOUND, "github.com/google/clspv", missing);
}

FOLDER_TEST(a_tool_that_cannot_run_is_named) {
  OK(halyard_options_set(options, "clspv", "./absent"));
  REFUSED(IREE_STATUS_NOT_FOUND, "`./absent` is not a file", compile_text("", NULL, NULL));
  use_tool(SUCCEED);
  EXPECT_EQ(chmod("tool", 0600), 0);
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "/tool", compile_text("", NULL, NULL));
}

FOLDER_TEST(bad_arguments_are_refused_before_the_tool_runs) {
  use_tool(SUCCEED);
  iree_allocator_t system = iree_allocator_system();
  iree_byte_span_t spirv;
  REFUSED(IREE_STATUS_NOT_FOUND, "absent.cl", compile_file("absent.cl", NULL, NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "path is NULL", compile_file(NULL, NULL, NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "NULL", halyard_clspv_compile(options, IREE_SV(""), "", PATIENTLY, system, NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "NUL at byte 1",
          halyard_clspv_compile(options, iree_make_string_view("k\0e\0", 4), "", PATIENTLY, system, &spirv));
  write_file("long.cl", "");
  EXPECT_EQ(truncate("long.cl", 65 << 20), 0);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "67108864", compile_file("long.cl", NULL, NULL));
  EXPECT_EQ(runs(), 0);
}

FOLDER_TEST(the_cache_answers_until_the_source_an_option_or_the_tool_changes) {
  use_cache("one");
  EXPECT(misses("-DA"));
  EXPECT(!misses("-DA"));
  EXPECT(misses("-DB"));
  write_file("kernel.cl", "two");
  EXPECT(misses("-DA"));
  use_tool(SUCCEED "# a later version");
  EXPECT(misses("-DA"));
  EXPECT(!misses("-DA"));
}

FOLDER_TEST(the_cache_sees_every_included_file) {
  use_cache("#include \"outer.h\"\n");
  EXPECT(mkdir("first", 0700) == 0 && mkdir("second", 0700) == 0);
  write_file("second/outer.h", "#include \"inner.h\"\n");
  write_file("second/inner.h", "#include \"outer.h\"\n#define N 1\n");
  const char* flags = "-Ifirst -I second";
  EXPECT(misses(flags));
  EXPECT(!misses(flags));
  write_file("second/inner.h", "#include \"outer.h\"\n#define N 2\n");
  EXPECT(misses(flags));
  write_file("first/outer.h", "// This hides the other.\n");
  EXPECT(misses(flags));
  EXPECT(!misses(flags));
}

FOLDER_TEST(nothing_is_cached_when_the_inputs_cannot_be_known) {
  write_file("a.h", "");
  const char* sources[] = {"#define NAME \"a.h\"\n#include NAME\n", "#include <elsewhere.h>\n", "__TIME__"};
  for (size_t i = 0; i < COUNT_OF(sources); ++i) {
    use_cache(sources[i]);
    EXPECT(misses(NULL) && misses(NULL));
  }
  use_cache("");
  EXPECT(misses("-reads=a.h") && misses("-reads=a.h"));
}

FOLDER_TEST(a_header_saved_during_compilation_is_not_cached_under_its_old_text) {
  use_cache("#include \"a.h\"\n");
  use_tool("echo new > a.h\n" SUCCEED);
  write_file("a.h", "old\n");
  EXPECT(misses(NULL));
  write_file("a.h", "old\n");
  EXPECT(misses(NULL));
}
