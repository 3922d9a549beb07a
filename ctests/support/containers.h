// Builds IREE's executable containers in memory, so that tests can make good and broken ones.

#ifndef HALYARD_CTESTS_SUPPORT_CONTAINERS_H_
#define HALYARD_CTESTS_SUPPORT_CONTAINERS_H_

#include "device.h"

typedef iree_const_byte_span_t blob_t;
#define BLOB(array) iree_make_const_byte_span((array), sizeof(array))

static inline blob_t text_blob(const char* text) { return iree_make_const_byte_span(text, strlen(text)); }

static inline uint8_t* copy_of(blob_t blob) { return memcpy(scratch(blob.data_length), blob.data, blob.data_length); }

static inline blob_t file_blob(const char* path) {
  enum { LIMIT = 1 << 20 };
  FILE* file = fopen(path, "rb");
  EXPECT(file);
  void* bytes = scratch(LIMIT);
  size_t size = fread(bytes, 1, LIMIT, file);
  fclose(file);
  EXPECT(size < LIMIT);
  return iree_make_const_byte_span(bytes, size);
}

//===----------------------------------------------------------------------===//
// Flatbuffers
//===----------------------------------------------------------------------===//

// Offsets point forwards, so a parent is written first. Each function appends an object and makes
// the word at `link` point to it. Every field takes one word.
typedef struct {
  uint32_t size;
  uint32_t words[1 << 14];
} flat_t;

static inline uint32_t* flat_append(flat_t* flat, uint32_t* link, size_t bytes) {
  uint32_t* start = flat->words + flat->size;
  flat->size += (uint32_t)(bytes + 3) / 4;
  EXPECT(flat->size <= COUNT_OF(flat->words));
  if (link) *link = 4 * (uint32_t)(start - link);
  return start;
}

// The root's link is words[0].
static inline flat_t* flat_begin(const char* identifier) {
  flat_t* flat = scratch(sizeof *flat);
  memcpy(flat_append(flat, NULL, 8) + 1, identifier, 4);
  return flat;
}

// `slots` has an x for each field that is present. Returns the fields.
static inline uint32_t* flat_table(flat_t* flat, uint32_t* link, const char* slots) {
  size_t count = strlen(slots);
  uint16_t entries[16] = {(uint16_t)(4 + 2 * count), (uint16_t)(4 + 4 * count)};
  for (size_t i = 0; i < count; ++i) entries[2 + i] = slots[i] == 'x' ? (uint16_t)(4 + 4 * i) : 0;
  uint32_t* vtable = memcpy(flat_append(flat, NULL, entries[0]), entries, entries[0]);
  uint32_t* table = flat_append(flat, link, entries[1]);
  table[0] = 4 * (uint32_t)(table - vtable);
  return table + 1;
}

// Returns the elements, which start as zeros.
static inline uint32_t* flat_vector(flat_t* flat, uint32_t* link, size_t count, size_t element_size) {
  uint32_t* vector = flat_append(flat, link, 4 + count * element_size);
  vector[0] = (uint32_t)count;
  return vector + 1;
}

static inline void flat_words(flat_t* flat, uint32_t* link, blob_t words) {
  memcpy(flat_vector(flat, link, words.data_length / 4, 4), words.data, words.data_length);
}

static inline void flat_string(flat_t* flat, uint32_t* link, blob_t text) {
  uint32_t* string = flat_append(flat, link, 4 + text.data_length + 1);
  string[0] = (uint32_t)text.data_length;
  memcpy(string + 1, text.data, text.data_length);
}

static inline blob_t flat_end(const flat_t* flat) { return iree_make_const_byte_span(flat->words, 4 * flat->size); }

//===----------------------------------------------------------------------===//
// Containers
//===----------------------------------------------------------------------===//

typedef struct {
  size_t module_count;
  blob_t modules[4];  // SPIR-V or WGSL
  size_t entry_count;
  struct {
    uint32_t module;
    const char* name;  // "main" if NULL; WGSL's are always dN
    uint32_t subgroup_size;
  } entries[16];
  // VKE1 alone records a layout: storage buffers from binding 0 of set 0, and constants.
  uint32_t binding_count;
  uint32_t constant_count;
} contents_t;

static inline contents_t one_kernel(blob_t module) {
  return (contents_t){.module_count = 1, .modules = {module}, .entry_count = 1};
}

static inline blob_t entry_name(const contents_t* contents, size_t i) {
  return text_blob(contents->entries[i].name ? contents->entries[i].name : "main");
}

static inline void flat_modules(flat_t* flat, uint32_t* link, const contents_t* contents,
                                void (*write)(flat_t*, uint32_t*, blob_t)) {
  uint32_t* modules = flat_vector(flat, link, contents->module_count, 4);
  for (size_t i = 0; i < contents->module_count; ++i) {
    write(flat, flat_table(flat, modules + i, "x"), contents->modules[i]);
  }
}

static inline void flat_module_indices(flat_t* flat, uint32_t* link, const contents_t* contents) {
  uint32_t* indices = flat_vector(flat, link, contents->entry_count, 4);
  for (size_t i = 0; i < contents->entry_count; ++i) indices[i] = contents->entries[i].module;
}

static inline blob_t pack_wgsl(contents_t contents) {
  flat_t* flat = flat_begin("WGSL");
  uint32_t* root = flat_table(flat, flat->words, "xx");
  flat_modules(flat, root, &contents, flat_string);
  flat_module_indices(flat, root + 1, &contents);
  return flat_end(flat);
}

// The two slots that both layouts of SPVE share.
static inline uint32_t* spve_root(flat_t* flat, const char* slots, const contents_t* contents) {
  uint32_t* root = flat_table(flat, flat->words, slots);
  uint32_t* names = flat_vector(flat, root, contents->entry_count, 4);
  uint32_t* sizes = flat_vector(flat, root + 1, contents->entry_count, 4);
  for (size_t i = 0; i < contents->entry_count; ++i) {
    flat_string(flat, names + i, entry_name(contents, i));
    sizes[i] = contents->entries[i].subgroup_size;
  }
  return root;
}

static inline blob_t pack_spve(contents_t contents) {
  flat_t* flat = flat_begin("SPVE");
  uint32_t* root = spve_root(flat, "xxxx", &contents);
  flat_module_indices(flat, root + 2, &contents);
  flat_modules(flat, root + 3, &contents, flat_words);
  return flat_end(flat);
}

// Holds only the first module.
static inline blob_t pack_spve_2023(contents_t contents) {
  flat_t* flat = flat_begin("SPVE");
  flat_words(flat, spve_root(flat, "xxx", &contents) + 2, contents.modules[0]);
  return flat_end(flat);
}

static inline blob_t pack_vke1(contents_t contents) {
  enum { STORAGE_BUFFER = 7, COMPUTE_STAGE = 0x20 };
  flat_t* flat = flat_begin("VKE1");
  uint32_t* root = flat_table(flat, flat->words, "xxxx");
  uint32_t* pipelines = flat_vector(flat, root, contents.entry_count, 4);
  for (size_t i = 0; i < contents.entry_count; ++i) {
    uint32_t* pipeline = flat_table(flat, pipelines + i, "xx-x");
    pipeline[0] = contents.entries[i].module;
    flat_string(flat, pipeline + 1, entry_name(&contents, i));
    pipeline[3] = contents.entries[i].subgroup_size;
  }

  uint32_t* set = flat_table(flat, flat_vector(flat, root + 1, 1, 4), "x");
  uint32_t* bindings = flat_vector(flat, set, contents.binding_count, 4);
  for (uint32_t i = 0; i < contents.binding_count; ++i) {
    memcpy(flat_table(flat, bindings + i, "xxxx"), (uint32_t[]){i, STORAGE_BUFFER, 1, COMPUTE_STAGE}, 16);
  }

  uint32_t* layout = flat_table(flat, flat_vector(flat, root + 2, 1, 4), contents.constant_count ? "xx" : "x");
  flat_vector(flat, layout, 1, 4);
  if (contents.constant_count) {
    memcpy(flat_vector(flat, layout + 1, 1, 12), (uint32_t[]){COMPUTE_STAGE, 0, 4 * contents.constant_count}, 12);
  }
  flat_modules(flat, root + 3, &contents, flat_words);
  return flat_end(flat);
}

// The 64 bytes that IREE's newer compilers put before a flatbuffer.
static inline blob_t with_header(blob_t body) {
  uint8_t* bytes = scratch(64 + body.data_length);
  memcpy(bytes, body.data + 4, 4);
  memcpy(bytes + 8, &(uint64_t){body.data_length}, 8);
  memcpy(bytes + 64, body.data, body.data_length);
  return iree_make_const_byte_span(bytes, 64 + body.data_length);
}

static inline blob_t pack_vke1_with_header(contents_t contents) { return with_header(pack_vke1(contents)); }

static inline blob_t pack_wgs1(contents_t contents) {
  flat_t* flat = flat_begin("WGS1");
  uint32_t* root = flat_table(flat, flat->words, "xx");
  uint32_t* exports = flat_vector(flat, root, contents.entry_count, 4);
  for (size_t i = 0; i < contents.entry_count; ++i) {
    uint32_t* entry = flat_table(flat, exports + i, "xx");
    entry[0] = contents.entries[i].module;
    flat_string(flat, entry + 1, entry_name(&contents, i));
  }
  flat_modules(flat, root + 1, &contents, flat_string);
  return with_header(flat_end(flat));
}

#endif  // HALYARD_CTESTS_SUPPORT_CONTAINERS_H_
