// Builders of strings and of pairs, and the bitfield text made with them.

#include "../support/check.h"
#include "../support/counting_allocator.h"

TEST(appends_accumulate_as_the_builder_grows) {
  counter_t counter = {0};
  iree_string_builder_t builder;
  iree_string_builder_initialize(counting(&counter), &builder);
  OK(iree_string_builder_append_cstring(&builder, "a"));
  OK(iree_string_builder_append_string(&builder, IREE_SV("b")));
  OK(iree_string_builder_append_format(&builder, "%d%s", 12, "c"));
  EXPECT_TEXT(iree_string_builder_view(&builder), "ab12c");
  OK(iree_string_builder_append_format(&builder, "%5000d", 7));
  EXPECT_EQ(iree_string_builder_size(&builder), 5005);
  EXPECT_TEXT(IREE_SV(iree_string_builder_buffer(&builder) + 5003), " 7");
  iree_string_builder_reset(&builder);
  EXPECT_TEXT(IREE_SV(iree_string_builder_buffer(&builder)), "");
  EXPECT_EQ(iree_string_builder_size(&builder), 0);
  EXPECT(iree_string_builder_capacity(&builder) > 5005);
  iree_string_builder_deinitialize(&builder);
  EXPECT_EQ(counter.live, 0);
}

TEST(text_can_be_written_in_place_and_taken) {
  counter_t counter = {0};
  iree_string_builder_t builder;
  iree_string_builder_initialize(counting(&counter), &builder);
  OK(iree_string_builder_reserve(&builder, 300));
  EXPECT(iree_string_builder_capacity(&builder) >= 300);
  char* head = NULL;
  OK(iree_string_builder_append_inline(&builder, 2, &head));
  memcpy(head, "ab", 2);
  iree_host_size_t room = 0;
  OK(iree_string_builder_reserve_for_append(&builder, 1000, &head, &room));
  EXPECT(room >= 1000);
  memcpy(head, "cd#", 3);
  iree_string_builder_commit_append(&builder, 2);
  char* text = iree_string_builder_take_storage(&builder);
  EXPECT_EQ(iree_string_builder_size(&builder), 0);
  iree_string_builder_deinitialize(&builder);
  EXPECT_TEXT(IREE_SV(text), "abcd");
  iree_allocator_free(counting(&counter), text);
  EXPECT_EQ(counter.live, 0);
}

TEST(a_builder_without_an_allocator_only_measures) {
  iree_string_builder_t builder;
  iree_string_builder_initialize(iree_allocator_null(), &builder);
  OK(iree_string_builder_append_cstring(&builder, "abc"));
  OK(iree_string_builder_append_format(&builder, "%d", 1234));
  EXPECT_EQ(iree_string_builder_size(&builder), 7);
  EXPECT(iree_string_builder_buffer(&builder) == NULL);
}

TEST(fixed_storage_keeps_room_for_the_terminator) {
  char storage[4];
  iree_string_builder_t builder;
  iree_string_builder_initialize_with_storage(storage, 4, &builder);
  OK(iree_string_builder_append_cstring(&builder, "abc"));
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_string_builder_append_cstring(&builder, "d"));
  EXPECT_TEXT(IREE_SV(storage), "abc");
}

TEST(a_pair_builder_keeps_pairs_and_owns_its_copies) {
  counter_t counter = {0};
  iree_string_pair_builder_t builder;
  iree_string_pair_builder_initialize(counting(&counter), &builder);
  char name[] = "name";
  iree_string_pair_t pair = iree_string_pair_empty();
  pair.key = IREE_SV(name);
  OK(iree_string_pair_builder_emplace_string(&builder, &pair.key));
  name[0] = '#';
  OK(iree_string_pair_builder_add(&builder, pair));
  for (int i = 1; i <= 40; ++i) {
    OK(iree_string_pair_builder_add_int32(&builder, IREE_SV("n"), -i));
  }
  EXPECT_EQ(iree_string_pair_builder_size(&builder), 41);
  const iree_string_pair_t* pairs = iree_string_pair_builder_pairs(&builder);
  EXPECT_TEXT(pairs[0].key, "name");
  EXPECT_TEXT(pairs[0].value, "");
  EXPECT_TEXT(pairs[40].key, "n");
  EXPECT_TEXT(pairs[40].value, "-40");
  iree_string_pair_builder_deinitialize(&builder);
  EXPECT_EQ(counter.live, 0);
}

static const iree_bitfield_string_mapping_t names[] = {{3, IREE_SVL("AB")},
                                                       {1, IREE_SVL("A")},
                                                       {2, IREE_SVL("B")},
                                                       {4, IREE_SVL("C")}};

TEST(bitfields_print_earlier_names_first_and_the_rest_in_hex) {
  iree_bitfield_string_temp_t temp;
  EXPECT_TEXT(iree_bitfield_format_inline(7, 4, names, &temp), "AB|C");
  EXPECT_TEXT(iree_bitfield_format_inline(0, 4, names, &temp), "");
  iree_string_builder_t builder;
  iree_string_builder_initialize(iree_allocator_system(), &builder);
  OK(iree_bitfield_format(0xA2, 4, names, &builder));
  EXPECT_TEXT(iree_string_builder_view(&builder), "B|A0h");
  iree_string_builder_deinitialize(&builder);
}

TEST(bitfields_parse_names_in_any_case_and_numbers) {
  uint32_t bits = 0;
  OK(iree_bitfield_parse(IREE_SV("a|C"), 4, names, &bits));
  EXPECT_EQ(bits, 5);
  OK(iree_bitfield_parse(IREE_SV("AB|16"), 4, names, &bits));
  EXPECT_EQ(bits, 19);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "ZZ",
          iree_bitfield_parse(IREE_SV("A|ZZ"), 4, names, &bits));
}
