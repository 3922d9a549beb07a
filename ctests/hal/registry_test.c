// Registries, device URIs and a host's own driver.

#include "../support/counting_allocator.h"
#include "mock/device.h"

#define SYSTEM iree_allocator_system()

static void write_params(size_t count, const iree_string_pair_t* params) {
  for (size_t i = 0; i < count; ++i) {
    mock_write(" %.*s=%.*s", VIEW(params[i].key), VIEW(params[i].value));
  }
}

static iree_status_t driver_devices(iree_hal_driver_t* driver,
                                    iree_allocator_t allocator,
                                    size_t* out_count,
                                    iree_hal_device_info_t** out_infos) {
  static const iree_hal_device_info_t infos[] = {
      {10, IREE_SVL("p0"), IREE_SVL("first")},
      {20, IREE_SVL("p1"), IREE_SVL("second")}};
  NOTE("%s.devices", name_of(driver));
  *out_count = 2;
  return iree_allocator_clone(allocator,
                              iree_make_const_byte_span(infos, sizeof(infos)),
                              (void**)out_infos);
}

static iree_status_t driver_dump(iree_hal_driver_t* driver, uintptr_t id,
                                 iree_string_builder_t* builder) {
  return iree_string_builder_append_format(builder, "%s %zu", name_of(driver),
                                           id);
}

static iree_status_t driver_by_id(iree_hal_driver_t* driver, uintptr_t id,
                                  size_t count,
                                  const iree_string_pair_t* params,
                                  iree_allocator_t allocator,
                                  iree_hal_device_t** out_device) {
  EXPECT(!iree_allocator_is_null(allocator));
  NOTE("%s.by_id %zu", name_of(driver), id);
  write_params(count, params);
  MOCK_RETURN(out_device, mock_device("device"));
}

static iree_status_t driver_by_path(iree_hal_driver_t* driver,
                                    iree_string_view_t name,
                                    iree_string_view_t path, size_t count,
                                    const iree_string_pair_t* params,
                                    iree_allocator_t allocator,
                                    iree_hal_device_t** out_device) {
  EXPECT(!iree_allocator_is_null(allocator));
  NOTE("%s.by_path %.*s [%.*s]", name_of(driver), VIEW(name), VIEW(path));
  write_params(count, params);
  MOCK_RETURN(out_device, mock_device("device"));
}

static iree_hal_driver_t* mock_driver(const char* name) {
  static const iree_hal_driver_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_driver_t), driver_devices, driver_dump,
      driver_by_id, driver_by_path};
  return mock_new(&vtable, name);
}

// A factory's `self` is the one driver that it offers.
static iree_status_t factory_list(void* self, size_t* out_count,
                                  const iree_hal_driver_info_t** out_infos) {
  *out_count = 1;
  *out_infos = self;
  return iree_ok_status();
}

static iree_status_t factory_create(void* self, iree_string_view_t name,
                                    iree_allocator_t allocator,
                                    iree_hal_driver_t** out_driver) {
  const iree_hal_driver_info_t* info = self;
  EXPECT(!iree_allocator_is_null(allocator));
  EXPECT(iree_string_view_equal(name, info->driver_name));
  *out_driver = mock_driver(info->full_name.data);
  return iree_ok_status();
}

static iree_hal_driver_info_t old_info = {IREE_SVL("mock"), IREE_SVL("old")};
static iree_hal_driver_info_t new_info = {IREE_SVL("mock"), IREE_SVL("new")};
static const iree_hal_driver_factory_t old_factory = {&old_info, factory_list,
                                                      factory_create};
static const iree_hal_driver_factory_t new_factory = {&new_info, factory_list,
                                                      factory_create};

TEST(driver_calls_reach_the_vtable) {
  counter_t counter = {0};
  iree_hal_driver_t* driver = mock_driver("v");
  iree_hal_device_info_t* infos = NULL;
  size_t count = 0;
  OK(iree_hal_driver_query_available_devices(driver, SYSTEM, &count, &infos));
  EXPECT(count == 2 && infos[1].device_id == 20);
  iree_allocator_free(SYSTEM, infos);
  char text[16];
  iree_string_builder_t builder;
  iree_string_builder_initialize_with_storage(text, sizeof(text), &builder);
  OK(iree_hal_driver_dump_device_info(driver, 20, &builder));
  EXPECT_TEXT(IREE_SV(text), "v 20");

  iree_hal_device_t* device = NULL;
  iree_string_pair_t param = iree_make_cstring_pair("k", "1");
  FORWARDS("v.by_id 0",
           iree_hal_driver_create_default_device(driver, SYSTEM, &device));
  FORWARDS("v.by_id 7 k=1", iree_hal_driver_create_device_by_id(
                                driver, 7, 1, &param, SYSTEM, &device));
  FORWARDS("v.by_path n [p] k=1",
           iree_hal_driver_create_device_by_path(
               driver, IREE_SV("n"), IREE_SV("p"), 1, &param, SYSTEM, &device));
  FORWARDS("v.devices; v.by_id 20 k=1",
           iree_hal_driver_create_device_by_ordinal(
               driver, 1, 1, &param, counting(&counter), &device));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "2",
          iree_hal_driver_create_device_by_ordinal(
              driver, 2, 0, NULL, counting(&counter), &device));
  EXPECT_EQ(counter.live, 0);
  iree_hal_driver_release(driver);
}

TEST(a_uri_is_split_into_driver_path_and_parameters) {
  static const char* const cases[][2] = {
      {"mock", "v.by_path mock []"},
      {"mock://", "v.by_path mock []"},
      {"mock:0", "v.by_path mock [0]"},
      {"mock://a/b", "v.by_path mock [a/b]"},
      {"mock://?k=1", "v.by_path mock [] k=1"},
      {"mock://0?k=1&flag&j=a,b", "v.by_path mock [0] k=1 flag= j=a,b"}};
  iree_hal_driver_t* driver = mock_driver("v");
  iree_hal_device_t* device = NULL;
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    FORWARDS(cases[i][1], iree_hal_driver_create_device_by_uri(
                              driver, IREE_SV(cases[i][0]), SYSTEM, &device));
  }
  iree_hal_driver_release(driver);
}

static void expect_driver(iree_hal_driver_registry_t* registry,
                          const char* name) {
  iree_hal_driver_t* driver = NULL;
  OK(iree_hal_driver_registry_try_create(registry, IREE_SV("mock"), SYSTEM,
                                         &driver));
  EXPECT_TEXT(IREE_SV(name_of(driver)), name);
  iree_hal_driver_release(driver);
}

TEST(the_newest_factory_with_a_name_makes_its_driver) {
  counter_t counter = {0};
  iree_hal_driver_registry_t* registry = NULL;
  OK(iree_hal_driver_registry_allocate(counting(&counter), &registry));
  OK(iree_hal_driver_registry_register_factory(registry, &old_factory));
  OK(iree_hal_driver_registry_register_factory(registry, &new_factory));
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "",
          iree_hal_driver_registry_register_factory(registry, &old_factory));
  expect_driver(registry, "new");

  iree_hal_driver_info_t* infos = NULL;
  size_t count = 0;
  OK(iree_hal_driver_registry_enumerate(registry, counting(&counter), &count,
                                        &infos));
  EXPECT_EQ(count, 2);
  EXPECT_TEXT(infos[0].driver_name, "mock");
  EXPECT_TEXT(infos[0].full_name, "old");
  EXPECT_TEXT(infos[1].full_name, "new");
  EXPECT(infos[0].full_name.data != old_info.full_name.data);
  iree_allocator_free(counting(&counter), infos);

  OK(iree_hal_driver_registry_unregister_factory(registry, &new_factory));
  REFUSED(IREE_STATUS_NOT_FOUND, "",
          iree_hal_driver_registry_unregister_factory(registry, &new_factory));
  expect_driver(registry, "old");
  iree_hal_driver_registry_free(registry);
  EXPECT_EQ(counter.live, 0);
}

TEST(a_registry_holds_fifteen_factories) {
  iree_hal_driver_registry_t* registry = NULL;
  OK(iree_hal_driver_registry_allocate(SYSTEM, &registry));
  iree_hal_driver_factory_t factories[15];
  for (int i = 0; i < 15; ++i) {
    factories[i] = old_factory;
    OK(iree_hal_driver_registry_register_factory(registry, &factories[i]));
  }
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_hal_driver_registry_register_factory(registry, &new_factory));
  iree_hal_driver_registry_free(registry);
}

TEST(the_default_registry_makes_devices_from_uris) {
  iree_hal_driver_registry_t* registry = iree_hal_driver_registry_default();
  EXPECT(registry == iree_hal_driver_registry_default());
  OK(iree_hal_driver_registry_register_factory(registry, &old_factory));
  iree_hal_device_t* device = NULL;
  REFUSED(
      IREE_STATUS_NOT_FOUND, "absent",
      iree_hal_create_device(registry, IREE_SV("absent://0"), SYSTEM, &device));
  mock_forget();
  OK(iree_hal_create_device(registry, IREE_SV("mock://3?k=1"), SYSTEM,
                            &device));
  iree_hal_device_release(device);
  CALLED("old.by_path mock [3] k=1; old.destroy; device.destroy");
  OK(iree_hal_driver_registry_unregister_factory(registry, &old_factory));
}
