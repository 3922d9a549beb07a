// What the modules' reflection holds, and what becomes of a module whose reflection is wrong.

#include "modules.h"

enum { KERNEL = 1, STORAGE_BUFFER = 3, POD_PUSH_CONSTANT = 7, WORKGROUP = 11, CONSTANT_DATA = 21 };

static iree_status_t try_load(words_t module) {
  halyard_program_t* program = NULL;
  iree_status_t status = halyard_program_load(iree_make_const_byte_span(module.words, 4 * module.count), NULL, "clspv",
                                              NULL, iree_allocator_system(), &program);
  halyard_program_release(program);
  return status;
}

static uint32_t* first_reflection(words_t module, uint32_t number) {
  uint32_t* found = find_reflection(module, number, 0);
  EXPECT(found);
  return found;
}

static uint32_t* definition_of(words_t module, uint32_t opcode, uint32_t id) {
  EACH_INSTRUCTION(at, module) {
    if ((uint16_t)*at == opcode && at[opcode == OP_STRING ? 1 : 2] == id) return at;
  }
  check_true(__FILE__, __LINE__, "the id is defined", false);
  return NULL;
}

// A module in which an operand of the first instruction with this number is a new constant.
static words_t with_operand(const char* name, uint32_t number, size_t operand, uint32_t value) {
  words_t old = words_of(name), changed = {scratch(4 * old.count + 16), old.count + 4};
  uint32_t* id = first_reflection(old, number) + 5 + operand;
  uint32_t* like = definition_of(old, OP_CONSTANT, *id);
  *id = old.words[3]++;
  size_t before = (size_t)(like - old.words);
  memcpy(changed.words, old.words, 4 * before);
  memcpy(changed.words + before, (uint32_t[]){like[0], like[1], *id, value}, 16);
  memcpy(changed.words + before + 4, like, 4 * (old.count - before));
  return changed;
}

TEST(the_kernels_hold_all_42_instructions_and_only_six_are_written_by_hand) {
  for (uint32_t number = 1; number <= 42; ++number) {
    size_t holder = 0;
    while (modules[holder].name && !find_reflection(words_of(modules[holder].name), number, 0)) ++holder;
    EXPECT(modules[holder].name);
    printf("       %2u is in %s\n", number, modules[holder].name);
    bool by_hand = number == 22 || number == 28 || number == 29 || number == 32 || number == 33 || number == 37;
    EXPECT_EQ(strstr(modules[holder].name, "variables") != NULL, by_hand);
  }
}

TEST(the_descriptor_map_gives_each_arguments_name_kind_and_place) {
  halyard_program_t* program = NULL;
  OK(halyard_program_load(module_named("values_uniform"), NULL, NULL, NULL, iree_allocator_system(), &program));
  EXPECT_TEXT(halyard_program_format(program), "clspv");
  size_t entry = 0;
  OK(halyard_program_find_entry_point(program, "composites", &entry));
  halyard_argument_info_t out, box;
  OK(halyard_program_argument(program, entry, 0, &out));
  EXPECT_TEXT(out.name, "out");
  EXPECT(out.kind == HALYARD_ARGUMENT_BUFFER && out.place.kind == HALYARD_PLACE_BINDING && out.place.binding == 0);
  OK(halyard_program_argument(program, entry, 4, &box));
  EXPECT_TEXT(box.name, "box");
  EXPECT(box.kind == HALYARD_ARGUMENT_VALUE && box.place.kind == HALYARD_PLACE_BLOCK && box.place.binding == 1);
  EXPECT_EQ(box.place.offset, 48);
  EXPECT_EQ(box.size, 16);
  halyard_program_release(program);
}

TEST(an_instruction_of_a_later_revision_is_skipped) {
  words_t module = words_of("buffers");
  first_reflection(module, 42)[4] = 99;
  strchr(strrchr((char*)(reflection_import(module) + 2), '.'), 0)[-1] = '9';
  OK(try_load(module));
}

TEST(reflection_that_contradicts_the_code_is_refused_with_its_place) {
  const struct {
    const char* module;
    uint32_t number, operand, value;
    const char* place;
  } cases[] = {
      {"plain", STORAGE_BUFFER, 1, 1, "add_scaled"},           // Two arguments with one ordinal.
      {"plain", STORAGE_BUFFER, 1, 1u << 30, "add_scaled"},    // An ordinal past the count.
      {"plain", STORAGE_BUFFER, 3, 1, "add_scaled"},           // Two arguments in one binding.
      {"plain", STORAGE_BUFFER, 3, 9, "add_scaled"},           // A binding that nothing fills.
      {"plain", POD_PUSH_CONSTANT, 2, 64, "add_scaled"},       // A value past the push constants.
      {"plain", POD_PUSH_CONSTANT, 2, UINT32_MAX, "add_scaled"},
      {"plain", POD_PUSH_CONSTANT, 3, 0, "add_scaled"},        // An empty value.
      {"values", POD_PUSH_CONSTANT, 2, 16, "overlap"},         // Two values in one place.
      {"values", POD_PUSH_CONSTANT, 2, 4, "composites"},       // A value in the padding.
      {"values_uniform", 6, 4, 4096, "composites"},            // A value past its buffer.
      {"plain", 12, 0, 1, "add_scaled"},                       // Two axes with one constant.
      {"plain", 12, 0, 77, "add_scaled"},                      // A constant that the code lacks.
      {"buffers", WORKGROUP, 3, 0, "ArgumentWorkgroup"},       // Elements of no size.
      {"buffers", 24, 1, 0, "sum_eights"},                     // A required size of zero.
      {"ranges_ragged", 17, 1, 4, "PushConstantGlobalSize"},   // One number where three belong.
      {"literal_samplers", 23, 2, 0x1e, "LiteralSampler"},     // No such addressing mode.
      {"channels", 30, 1, 0, "channels"},                      // The channel order of a buffer.
      {"print", 39, 2, 0, "Printf"},                           // No room for the count.
      {"variables", 29, 1, 12, "Relocation"},                  // A pointer past the variables.
  };
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    printf("       operand %u of %u in %s\n", cases[i].operand, cases[i].number, cases[i].module);
    words_t module = with_operand(cases[i].module, cases[i].number, cases[i].operand, cases[i].value);
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, cases[i].place, try_load(module));
  }
}

TEST(an_argument_of_another_kind_than_its_binding_is_refused) {
  for (uint32_t number = 8; number <= 10; ++number) {
    words_t module = words_of("plain");
    first_reflection(module, STORAGE_BUFFER)[4] = number;
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "set 0, binding 0, where the code has a storage buffer", try_load(module));
  }
}

TEST(damaged_operands_are_refused_with_their_instruction) {
  words_t module = words_of("plain");
  uint32_t* argument = first_reflection(module, STORAGE_BUFFER);
  argument[6] = argument[5];
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "ArgumentStorageBuffer", try_load(module));

  module = words_of("plain");
  first_reflection(module, 14)[4] = 12;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "SpecConstantWorkgroupSize", try_load(module));

  module = words_of("constants_buffer");
  *(char*)(definition_of(module, OP_STRING, first_reflection(module, CONSTANT_DATA)[7]) + 2) = 'x';
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "ConstantDataStorageBuffer", try_load(module));

  module = words_of("plain");
  *(char*)(definition_of(module, OP_STRING, first_reflection(module, KERNEL)[6]) + 2) = 'o';
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "dd_scaled", try_load(module));
}

TEST(no_changed_word_of_the_reflection_causes_an_internal_error) {
  const char* names[] = {"variables", "variables_address", "plain", "channels", "print"};
  uint64_t seed = 1;
  int refused = 0;
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    words_t module = words_of(names[i]);
    uint32_t set = reflection_import(module)[1];
    EACH_INSTRUCTION(at, module) {
      if ((uint16_t)*at != OP_EXT_INST || at[3] != set) continue;
      for (uint32_t* word = at + 4; word < at + (*at >> 16); ++word) {
        uint32_t original = *word, others[] = {0, UINT32_MAX, original + 1, random_below(&seed, module.words[3])};
        for (size_t k = 0; k < COUNT_OF(others); ++k) {
          *word = others[k];
          iree_status_code_t code = iree_status_consume_code(try_load(module));
          EXPECT(code != IREE_STATUS_INTERNAL);
          refused += code != IREE_STATUS_OK;
        }
        *word = original;
      }
    }
    OK(try_load(module));
  }
  EXPECT(refused > 100);
}
