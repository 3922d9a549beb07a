// The cache, judged by its counters and its folder. Each "process" here is a forked child, so that
// nothing but the folder carries over.
#define _GNU_SOURCE
#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/kernels.h"

static char folder[64];

static halyard_cache_counts_t counts(halyard_cache_kind_t kind) {
  halyard_cache_counts_t result = {0};
  OK(halyard_cache_counts(kind, &result));
  return result;
}

#define COUNTS_ARE(kind, expected_hits, expected_misses, expected_stores) \
  do {                                                                    \
    EXPECT_EQ(counts(HALYARD_CACHE_KIND_##kind).hits, expected_hits);     \
    EXPECT_EQ(counts(HALYARD_CACHE_KIND_##kind).misses, expected_misses); \
    EXPECT_EQ(counts(HALYARD_CACHE_KIND_##kind).stores, expected_stores); \
  } while (0)

static void fresh_folder(void) {
  strcpy(folder, "/tmp/halyard-cache-XXXXXX");
  EXPECT(mkdtemp(folder) != NULL);
  setenv("HALYARD_CACHE_DIR", folder, 1);
}

// Calls `visit` on each file whose name begins with `prefix`, and gives their total size.
static size_t each_file(const char* prefix, void (*visit)(const char* path)) {
  size_t total = 0;
  DIR* listing = opendir(folder);
  for (struct dirent* file; (file = readdir(listing));) {
    char path[400];
    struct stat about;
    snprintf(path, sizeof path, "%s/%s", folder, file->d_name);
    if (file->d_name[0] == '.' || strncmp(file->d_name, prefix, strlen(prefix)) || stat(path, &about)) continue;
    total += (size_t)about.st_size;
    if (visit) visit(path);
  }
  closedir(listing);
  return total;
}

static void erase(const char* path) { EXPECT_EQ(remove(path), 0); }

static void remove_folder(void) {
  each_file("", erase);
  erase(folder);
}

static pid_t start(void (*body)(void)) {
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) exit(check_run(&(check_test_t){"child", body, NULL}) ? 0 : 1);
  return child;
}

static int outcome(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

#define IN_A_PROCESS(body) EXPECT_EQ(outcome(start(body)), 0)

static void run_both_kernels(void) {
  expect_step_works(spirv_step());
  expect_step_works(wgsl_step());
}

static void works(void) { run_on_device(run_both_kernels); }

// Built-in kernels are cached too, so a device that uses them has more entries than these two.
static void misses_everything(void) {
  works();
  COUNTS_ARE(VERDICT, 0, 1, 1);
  for (int kind = HALYARD_CACHE_KIND_TRANSLATION; kind <= HALYARD_CACHE_KIND_PIPELINE; kind += 2) {
    EXPECT_EQ(counts(kind).hits, 0);
    EXPECT(counts(kind).misses > 0);
    EXPECT_EQ(counts(kind).stores, counts(kind).misses);
  }
}

static void hits_everything(void) {
  works();
  COUNTS_ARE(VERDICT, 1, 0, 0);
  for (int kind = HALYARD_CACHE_KIND_TRANSLATION; kind <= HALYARD_CACHE_KIND_PIPELINE; kind += 2) {
    EXPECT(counts(kind).hits > 0);
    EXPECT_EQ(counts(kind).misses + counts(kind).stores, 0);
  }
}

TEST(a_second_process_hits) {
  fresh_folder();
  IN_A_PROCESS(misses_everything);
  IN_A_PROCESS(hits_everything);
  remove_folder();
}

static void misses_only_the_translations(void) {
  setenv("HALYARD_CHECKED", "1", 1);
  works();
  COUNTS_ARE(VERDICT, 1, 0, 0);
  EXPECT_EQ(counts(HALYARD_CACHE_KIND_TRANSLATION).hits, 0);
  EXPECT(counts(HALYARD_CACHE_KIND_TRANSLATION).stores > 0);
}

TEST(a_changed_option_misses) {
  fresh_folder();
  IN_A_PROCESS(misses_everything);
  IN_A_PROCESS(misses_only_the_translations);
  remove_folder();
}

static void cut_in_half(const char* path) {
  struct stat about;
  EXPECT(!stat(path, &about) && !truncate(path, about.st_size / 2));
}

static void empty(const char* path) { EXPECT(!truncate(path, 0)); }

static void flip_a_bit(const char* path) {
  FILE* file = fopen(path, "r+b");
  const int first = fgetc(file);
  rewind(file);
  fputc(first ^ 1, file);
  fclose(file);
}

TEST(truncated_or_damaged_entries_are_rebuilt) {
  fresh_folder();
  IN_A_PROCESS(misses_everything);
  void (*damage[])(const char*) = {cut_in_half, empty, flip_a_bit};
  for (size_t i = 0; i < COUNT_OF(damage); ++i) {
    each_file("", damage[i]);
    IN_A_PROCESS(misses_everything);
  }
  IN_A_PROCESS(hits_everything);
  remove_folder();
}

static char verdict_path[400];
static void note_verdict(const char* path) { strcpy(verdict_path, path); }
static void replace_with_verdict(const char* path) { EXPECT(!remove(path) && !link(verdict_path, path)); }

static void misses_the_pipelines(void) {
  works();
  EXPECT_EQ(counts(HALYARD_CACHE_KIND_PIPELINE).hits, 0);
}

TEST(a_whole_entry_under_another_name_is_a_miss) {
  fresh_folder();
  IN_A_PROCESS(misses_everything);
  each_file("verdict", note_verdict);
  each_file("pipeline", replace_with_verdict);
  IN_A_PROCESS(misses_the_pipelines);
  remove_folder();
}

TEST(two_writers_at_once_leave_it_usable) {
  fresh_folder();
  const pid_t first = start(works), second = start(works);
  EXPECT_EQ(outcome(first), 0);
  EXPECT_EQ(outcome(second), 0);
  IN_A_PROCESS(hits_everything);
  remove_folder();
}

static bool dies_in_a_cache_file;

// Takes the place of the C library's `write`, to kill the process after the first 16 bytes of an entry.
ssize_t write(int file, const void* bytes, size_t length) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  const bool dies = dies_in_a_cache_file && readlink(link, path, sizeof path - 1) > 0 && strstr(path, "halyard-partial");
  const ssize_t written = syscall(SYS_write, file, bytes, dies && length > 16 ? 16 : length);
  if (dies) kill(getpid(), SIGKILL);
  return written;
}

static void load_and_die(void) {
  dies_in_a_cache_file = true;
  spirv_step();
}

static void dies_while_writing(void) { run_on_device(load_and_die); }

TEST(a_writer_killed_midway_leaves_it_usable) {
  fresh_folder();
  const int status = outcome(start(dies_while_writing));
  EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  EXPECT_EQ(each_file("halyard-partial", NULL), 16);
  EXPECT_EQ(each_file("", NULL), 16);
  IN_A_PROCESS(misses_everything);
  IN_A_PROCESS(hits_everything);
  remove_folder();
}

static void stores_nothing(void) {
  works();
  COUNTS_ARE(VERDICT, 0, 1, 0);
}

TEST(a_folder_that_cannot_be_written_only_costs_time) {
  setenv("HALYARD_CACHE_DIR", "/dev/null/cache", 1);
  IN_A_PROCESS(stores_nothing);
}

static void counts_nothing(void) {
  works();
  COUNTS_ARE(VERDICT, 0, 0, 0);
  COUNTS_ARE(PIPELINE, 0, 0, 0);
}

TEST(nothing_is_cached_unless_asked) {
  unsetenv("HALYARD_CACHE_DIR");
  IN_A_PROCESS(counts_nothing);
}

enum { LIMIT = 32 << 10 };

static void load_many_kernels(void) {
  for (int i = 0; i < 100; ++i) {
    char* source = scratch(200);
    sprintf(source, "@group(0) @binding(0) var<storage, read_write> x: u32; @compute @workgroup_size(1) fn f() { x = %du; }", i);
    load("wgsl", text_blob(source), NULL);
    EXPECT(each_file("translation", NULL) + each_file("pipeline", NULL) <= LIMIT);
  }
  EXPECT(each_file("translation", NULL) > 0);
}

static void fills_a_small_cache(void) {
  setenv("HALYARD_CACHE_SIZE", "32kib", 1);
  run_on_device(load_many_kernels);
}

TEST(its_size_is_capped_and_other_files_are_left_alone) {
  fresh_folder();
  char path[100];
  snprintf(path, sizeof path, "%s/notes.txt", folder);
  FILE* notes = fopen(path, "w");
  fputs("mine", notes);
  fclose(notes);
  IN_A_PROCESS(fills_a_small_cache);
  EXPECT_EQ(each_file("notes", NULL), 4);
  remove_folder();
}

// A host's own store, in memory. With `failing` it refuses every call.
typedef struct {
  pthread_mutex_t lock;
  bool failing;
  int count;
  struct {
    char name[100];
    iree_byte_span_t data;
  } entries[32];
} store_t;

static iree_status_t load_entry(void* user_data, const char* name, iree_allocator_t allocator, iree_byte_span_t* out_data) {
  store_t* store = user_data;
  iree_status_t status = store->failing ? iree_make_status(IREE_STATUS_UNAVAILABLE, "offline") : iree_ok_status();
  pthread_mutex_lock(&store->lock);
  for (int i = 0; i < store->count && !store->failing && !out_data->data; ++i) {
    if (strcmp(store->entries[i].name, name)) continue;
    out_data->data_length = store->entries[i].data.data_length;
    status = iree_allocator_clone(allocator, iree_const_cast_byte_span(store->entries[i].data), (void**)&out_data->data);
  }
  pthread_mutex_unlock(&store->lock);
  return status;
}

static iree_status_t store_entry(void* user_data, const char* name, iree_const_byte_span_t data) {
  store_t* store = user_data;
  if (store->failing) return iree_make_status(IREE_STATUS_UNAVAILABLE, "offline");
  pthread_mutex_lock(&store->lock);
  const int index = store->count++;
  strcpy(store->entries[index].name, name);
  store->entries[index].data = iree_make_byte_span(memcpy(scratch(data.data_length), data.data, data.data_length), data.data_length);
  pthread_mutex_unlock(&store->lock);
  return iree_ok_status();
}

static void use_callbacks(void) {
  static store_t store = {.lock = PTHREAD_MUTEX_INITIALIZER};
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "both", halyard_options_set_cache_callbacks(options, load_entry, NULL, NULL));
  OK(halyard_options_set_cache_callbacks(options, load_entry, store_entry, &store));
  iree_hal_device_t *usual = device, *caching = NULL;
  OK(halyard_device_create(options, host_allocator, &caching));
  halyard_options_release(options);
  device = OWN(caching);
  spirv_step();
  COUNTS_ARE(PIPELINE, 0, 1, 1);
  const kernel_t again = spirv_step();
  COUNTS_ARE(PIPELINE, 1, 1, 1);
  store.failing = true;
  const kernel_t uncached = spirv_step();
  COUNTS_ARE(PIPELINE, 1, 2, 1);
  expect_step_works(again);
  expect_step_works(uncached);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "kind 9", halyard_cache_counts(9, &(halyard_cache_counts_t){0}));
  device = usual;
}

static void uses_callbacks(void) { run_on_device(use_callbacks); }

TEST(a_hosts_callbacks_replace_the_folder) {
  fresh_folder();
  IN_A_PROCESS(uses_callbacks);
  EXPECT_EQ(each_file("", NULL), 0);
  remove_folder();
}
