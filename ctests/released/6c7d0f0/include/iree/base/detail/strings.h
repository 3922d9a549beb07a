// Constructors of string views and pairs. None copies the text, which must
// outlive the result.

#ifndef HALYARD_IREE_BASE_DETAIL_STRINGS_H_
#define HALYARD_IREE_BASE_DETAIL_STRINGS_H_

// A view of a NUL-terminated string, as an expression.
#define IREE_SV(text) iree_make_cstring_view(text)

// A view of a string literal, as a constant initializer.
#define IREE_SVL(literal) {(literal), sizeof(literal) - 1}
#define iree_string_view_literal(literal) IREE_SVL(literal)

#define iree_string_view_is_empty(view) ((view).size == 0 || !(view).data)

static inline iree_string_view_t iree_make_string_view(const char* data,
                                                       iree_host_size_t size) {
  iree_string_view_t view = {data, size};
  return view;
}

static inline iree_string_view_t iree_string_view_empty(void) {
  return iree_make_string_view(NULL, 0);
}

// NULL gives the empty view.
static inline iree_string_view_t iree_make_cstring_view(const char* text) {
  if (!text) return iree_string_view_empty();
  return iree_make_string_view(text, strlen(text));
}

static inline iree_string_pair_t iree_make_string_pair(
    iree_string_view_t key, iree_string_view_t value) {
  iree_string_pair_t pair = {{key}, {value}};
  return pair;
}

static inline iree_string_pair_t iree_make_cstring_pair(const char* key,
                                                        const char* value) {
  return iree_make_string_pair(IREE_SV(key), IREE_SV(value));
}

static inline iree_string_pair_t iree_string_pair_empty(void) {
  return iree_make_cstring_pair(NULL, NULL);
}

// The builder owns the pairs, and moves them when another is added.
static inline iree_string_pair_t* iree_string_pair_builder_pairs(
    iree_string_pair_builder_t* builder) {
  return builder->pairs;
}

static inline iree_host_size_t iree_string_pair_builder_size(
    iree_string_pair_builder_t* builder) {
  return builder->pairs_size;
}

#endif  // HALYARD_IREE_BASE_DETAIL_STRINGS_H_
