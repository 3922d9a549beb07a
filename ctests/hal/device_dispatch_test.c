// The device functions, and the objects they make, on a host's own device.

#include "mock/device.h"

TEST(plain_device_calls_reach_the_vtable) {
  iree_hal_device_t* device = mock_device("d");
  EXPECT_TEXT(iree_hal_device_id(device), "d");
  EXPECT(iree_hal_device_host_allocator(device).self == device);
  EXPECT(iree_hal_device_allocator(device) == shared_heap());
  FORWARDS("d.trim", iree_hal_device_trim(device));
  FORWARDS("d.flush 5", iree_hal_device_queue_flush(device, 5));
  iree_hal_device_profiling_options_t options = {2, "out.bin"};
  FORWARDS("d.profiling_begin 2 out.bin",
           iree_hal_device_profiling_begin(device, &options));
  FORWARDS("d.profiling_flush", iree_hal_device_profiling_flush(device));
  FORWARDS("d.profiling_end", iree_hal_device_profiling_end(device));
  iree_hal_channel_provider_t* provider = mock_provider("p");
  iree_hal_device_replace_allocator(device, shared_heap());
  iree_hal_device_replace_channel_provider(device, provider);
  CALLED("d.allocator heap; d.provider p");
  iree_hal_channel_provider_release(provider);
  iree_hal_device_release(device);
}

TEST(queries_reach_the_vtable_except_that_of_the_id) {
  iree_hal_device_t* device = mock_device("mock0");
  int64_t value = 0;
  mock_forget();
  OK(iree_hal_device_query_i64(device, IREE_SV("a"), IREE_SV("b"), &value));
  EXPECT_EQ(value, -7);
  iree_string_view_t id = IREE_SV("hal.device.id");
  OK(iree_hal_device_query_i64(device, id, IREE_SV("mock*"), &value));
  EXPECT_EQ(value, 1);
  OK(iree_hal_device_query_i64(device, id, IREE_SV("cuda*"), &value));
  EXPECT_EQ(value, 0);
  CALLED("mock0.query a b");
  iree_hal_device_release(device);
}

TEST(layouts_and_executables_are_made_by_the_vtables) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_descriptor_set_layout_binding_t bindings[] = {
      {3, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0},
      {5, IREE_HAL_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 0}};
  iree_hal_descriptor_set_layout_t* set = NULL;
  iree_hal_pipeline_layout_t* layout = NULL;
  iree_hal_executable_cache_t* cache = NULL;
  iree_status_t outcome = iree_ok_status();
  mock_forget();
  OK(iree_hal_descriptor_set_layout_create(device, 1, 2, bindings, &set));
  OK(iree_hal_pipeline_layout_create(device, 7, 1, &set, &layout));
  OK(iree_hal_executable_cache_create(device, IREE_SV("id"),
                                      iree_loop_inline(&outcome), &cache));
  CALLED("d.set_layout 1 #3 #5; d.layout 7 set_layout; d.cache id inline");

  iree_hal_executable_params_t params;
  memset(&params, 0xFF, sizeof(params));
  iree_hal_executable_params_initialize(&params);
  EXPECT(params.pipeline_layout_count == 0 && params.constant_count == 0);
  params.executable_format = IREE_SV("mock");
  params.executable_data = iree_make_const_byte_span("abc", 3);
  iree_hal_executable_t* executable = NULL;
  EXPECT(
      iree_hal_executable_cache_can_prepare_format(cache, 1, IREE_SV("mock")));
  EXPECT(!iree_hal_executable_cache_can_prepare_format(cache, 2, IREE_SV("x")));
  OK(iree_hal_executable_cache_prepare_executable(cache, &params, &executable));
  CALLED(
      "cache.can_prepare 1 mock; cache.can_prepare 2 x; cache.prepare 6 mock "
      "3");

  iree_hal_executable_release(executable);
  iree_hal_executable_cache_release(cache);
  iree_hal_pipeline_layout_release(layout);
  iree_hal_descriptor_set_layout_release(set);
  CALLED(
      "executable.destroy; cache.destroy; layout.destroy; set_layout.destroy");
  iree_hal_device_release(device);
}

TEST(a_failed_creation_leaves_null) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_event_t* event = (iree_hal_event_t*)device;
  FORWARDS("d.event", iree_hal_event_create(device, &event));
  EXPECT(event == NULL);
  OK(iree_hal_event_create(device, &event));
  EXPECT_TEXT(IREE_SV(name_of(event)), "event");
  iree_hal_event_release(event);
  iree_hal_device_release(device);
}

TEST(channels_and_providers_reach_their_vtables) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_channel_params_t params = {
      .group = IREE_SV("g"), .rank = 1, .count = 4};
  iree_hal_channel_t *channel = NULL, *part = NULL;
  mock_forget();
  OK(iree_hal_channel_create(device, 3, params, &channel));
  OK(iree_hal_channel_split(channel, 6, -2, 0, &part));
  CALLED("d.channel 3 g 1/4; channel.split 6 -2 0");
  int32_t rank = 0, count = 0;
  iree_hal_channel_query_rank_and_count(part, &rank, &count);
  CALLED("part.query");
  EXPECT(rank == 2 && count == 5);
  EXPECT(iree_hal_channel_rank(part) == 2 && iree_hal_channel_count(part) == 5);

  iree_hal_channel_provider_t* provider = mock_provider("p");
  OK(iree_hal_channel_provider_query_default_rank_and_count(provider, &rank,
                                                            &count));
  EXPECT(rank == 3 && count == 8);
  char id[] = "abcd";
  FORWARDS("p.exchange abc", iree_hal_channel_provider_exchange_default_id(
                                 provider, iree_make_byte_span(id, 3)));
  iree_hal_channel_provider_release(provider);
  iree_hal_channel_release(part);
  iree_hal_channel_release(channel);
  iree_hal_device_release(device);
}

TEST(queue_operations_arrive_with_their_semaphores) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_semaphore_t *a = mock_semaphore("a", 0), *b = mock_semaphore("b", 0);
  iree_hal_semaphore_list_t waits = SEMAPHORE_AT(a, 1);
  iree_hal_semaphore_list_t signals = SEMAPHORE_AT(b, 2);
  char contents[32] = {0};
  iree_io_file_handle_t* handle = NULL;
  OK(iree_io_file_handle_wrap_host_allocation(
      IREE_IO_FILE_ACCESS_READ, iree_make_byte_span(contents, 32),
      iree_io_file_handle_release_callback_null(), iree_allocator_system(),
      &handle));
  iree_hal_file_t* file = NULL;
  iree_hal_buffer_t* buffer = NULL;
  iree_hal_buffer_params_t params = {.usage = 3, .type = HOST_MEMORY};
  mock_forget();
  OK(iree_hal_file_import(device, 9, IREE_HAL_MEMORY_ACCESS_READ, handle, 0,
                          &file));
  OK(iree_hal_device_queue_alloca(device, 9, waits, signals, 4, params, 64,
                                  &buffer));
  CALLED("d.file 9 1 32 0; d.alloca 9 [a1] [b2] 4 3 64");
  FORWARDS("d.read 9 [a1] [b2] file@4 7 transient@8+16",
           iree_hal_device_queue_read(device, 9, waits, signals, file, 4,
                                      buffer, 8, 16, 7));
  FORWARDS("d.write 9 [a1] [b2] transient@4+16 file@8 7",
           iree_hal_device_queue_write(device, 9, waits, signals, buffer, 4,
                                       file, 8, 16, 7));
  FORWARDS("d.dealloca 9 [a1] [b2] transient",
           iree_hal_device_queue_dealloca(device, 9, waits, signals, buffer));
  FORWARDS("d.execute 9 [a1] [b2]",
           iree_hal_device_queue_barrier(device, 9, waits, signals));
  FORWARDS("d.wait 1 55 [a1]",
           iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ANY,
                                           waits, iree_make_deadline(55)));
  OK(iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ALL,
                                     NO_SEMAPHORES, iree_infinite_timeout()));
  EXPECT_EQ(iree_hal_device_query_semaphore_compatibility(device, a),
            IREE_HAL_SEMAPHORE_COMPATIBILITY_HOST_ONLY);
  CALLED("d.compatibility a");
  iree_hal_buffer_release(buffer);
  iree_hal_file_release(file);
  iree_io_file_handle_release(handle);
  iree_hal_semaphore_release(a);
  iree_hal_semaphore_release(b);
  iree_hal_device_release(device);
}

TEST(queue_fills_and_copies_become_one_shot_command_buffers) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_semaphore_t* a = mock_semaphore("a", 0);
  iree_hal_buffer_t* x = mock_buffer("x", 16, DEVICE_MEMORY, ANY_USAGE);
  mock_forget();
  OK(iree_hal_device_queue_fill(device, 2, SEMAPHORE_AT(a, 1),
                                SEMAPHORE_AT(a, 2), x, 4, 8, "pq", 2));
  CALLED(
      "d.commands 1 1 2 0; begin; fill pq x@4+8; end; "
      "d.execute 2 [a1] [a2] 0/0; commands.destroy");
  OK(iree_hal_device_queue_copy(device, 2, SEMAPHORE_AT(a, 2),
                                SEMAPHORE_AT(a, 3), x, 1, x, 9, 5));
  CALLED(
      "d.commands 1 1 2 0; begin; copy x@1+5 x@9+5; end; "
      "d.execute 2 [a2] [a3] 0/0; commands.destroy");
  iree_hal_buffer_release(x);
  iree_hal_semaphore_release(a);
  iree_hal_device_release(device);
}

TEST(a_device_list_holds_its_devices_up_to_its_capacity) {
  iree_hal_device_t *d = mock_device("d"), *e = mock_device("e");
  iree_hal_device_list_t* list = NULL;
  OK(iree_hal_device_list_allocate(2, iree_allocator_system(), &list));
  OK(iree_hal_device_list_push_back(list, d));
  OK(iree_hal_device_list_push_back(list, e));
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_hal_device_list_push_back(list, d));
  mock_forget();
  iree_hal_device_release(d);
  iree_hal_device_release(e);
  CALLED("");
  EXPECT(list->count == 2 && iree_hal_device_list_at(list, 1) == e);
  EXPECT(iree_hal_device_list_at(list, 2) == NULL);
  iree_hal_device_list_free(list);
  CALLED("d.destroy; e.destroy");
}
