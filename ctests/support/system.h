// Variables, files and folders, in the same way on POSIX systems and on Windows.

#ifndef HALYARD_CTESTS_SUPPORT_SYSTEM_H_
#define HALYARD_CTESTS_SUPPORT_SYSTEM_H_

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

enum { kPathSize = 512 };

// NULL removes it.
static inline void set_variable(const char* name, const char* value) {
#ifdef _WIN32
  EXPECT_EQ(_putenv_s(name, value ? value : ""), 0);
#else
  EXPECT_EQ(value ? setenv(name, value, 1) : unsetenv(name), 0);
#endif
}

static inline bool make_folder(const char* path) {
#ifdef _WIN32
  return mkdir(path) == 0;
#else
  return mkdir(path, 0700) == 0;
#endif
}

// `out_path` has room for kPathSize bytes.
static inline void join_path(char* out_path, const char* folder, const char* name) {
  EXPECT(snprintf(out_path, kPathSize, "%s/%s", folder, name) < kPathSize);
}

static inline void make_temporary_folder(char* out_path) {
  static int count;
  const char* parent = getenv("TEMP") ? getenv("TEMP") : "/tmp";
  EXPECT(snprintf(out_path, kPathSize, "%s/halyard-test-%d-%d", parent, (int)getpid(), count++) < kPathSize);
  EXPECT(make_folder(out_path));
}

// Gives `visit`, unless it is NULL, the path of each entry whose name begins with `prefix`. Gives how many there are.
static inline int each_entry(const char* folder, const char* prefix, void (*visit)(const char* path)) {
  int count = 0;
  DIR* listing = opendir(folder);
  for (struct dirent* entry; listing && (entry = readdir(listing));) {
    const char* name = entry->d_name;
    if (!strcmp(name, ".") || !strcmp(name, "..") || strncmp(name, prefix, strlen(prefix))) continue;
    char path[kPathSize];
    join_path(path, folder, name);
    if (visit) visit(path);
    ++count;
  }
  if (listing) closedir(listing);
  return count;
}

static inline void remove_file(const char* path) { EXPECT_EQ(unlink(path), 0); }

// Removes a folder that holds only files, and gives how many.
static inline int remove_flat_folder(const char* folder) {
  const int count = each_entry(folder, "", remove_file);
  rmdir(folder);
  return count;
}

#endif  // HALYARD_CTESTS_SUPPORT_SYSTEM_H_
