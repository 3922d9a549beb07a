# Every import, with each signature that IREE has given it. A returned buffer is compared as hexadecimal bytes.
# Arguments that only name the one device or its allocator are null, but for the tests of those imports.

func zeros I_r %length
  hal.allocator.allocate:rIiiI_r null -1 48 3075 %length -> &buffer
  hal.device.queue.fill:rIrrrIIIiI_v null -1 null null &buffer 0 %length 0 1 0
  return &buffer

func upload r_r &bytes
  buffer.length &bytes %length
  call zeros %length -> &buffer
  hal.device.queue.update:rIrrrIrIII_v null -1 null null &bytes 0 &buffer 0 %length 0
  return &buffer

func vector riI_r &bytes %type %count
  call upload &bytes -> &buffer
  hal.buffer_view.create:rIIiiCID_r &buffer 0 -1 %type 1 %count -> &view
  return &view

func begin v_r
  hal.command_buffer.create:riiIi_r null 1 3 -1 0 -> &commands
  return &commands

func finish r_v &commands
  hal.command_buffer.finalize:r_v &commands
  hal.device.queue.execute:rIrrrI_v null -1 null null &commands 0
  return

# The device

test there_is_one_device iiiiiI = 1 1 0 1 1 7
  hal.devices.count:v_i -> %count
  hal.devices.get:i_r 0 -> &device
  hal.devices.get:i_r 1 -> &second
  hal.device.allocator:r_r &device -> &allocator
  hal.allocator.select:iiICrID_rI 48 3075 0 &device,7,&device,8 -> &selected %affinity
  nonnull &device %first
  nonnull &second %second
  nonnull &allocator %allocator
  eq.ref &selected &device %same
  return %count %first %second %allocator %same %affinity

test the_device_answers_as_vulkan iIIIi = 1 1 0 1 0
  hal.device.query.i64:rrr_iI null hal.device.id vulk* -> %found %vulkan
  hal.device.query.i64:rrr_iI null hal.device.id cuda -> %ignored %cuda
  hal.device.query.i64:rrr_iI null hal.executable.format vulkan-spirv-fb -> %ignored %format
  hal.device.query.i64:rrr_iI null no.such key -> %unknown %value
  return %found %vulkan %cuda %format %unknown

# Buffers and views

test a_constant_is_imported_and_a_mutable_buffer_is_not ri = 020304 0
  hal.allocator.import:riIiirII_r null 0 -1 48 3075 hex:0102030405 1 3 -> &buffer
  buffer.alloc 4 4 &bytes
  hal.allocator.import:riIiirII_r null 1 -1 48 3075 &bytes 0 4 -> &refused
  nonnull &refused %imported
  return &buffer %imported

test a_subspan_shares_its_buffers_bytes riI = 0102ff00050607 1280 4
  call upload hex:01020304050607 -> &buffer
  hal.buffer.subspan:rII_r &buffer 2 4 -> &part
  hal.buffer.store:irIi_v 255 &part 0 2
  hal.buffer.load:rIi_i &part 1 2 -> %loaded
  hal.buffer.length:r_I &part -> %length
  hal.buffer.assert:rrrIii_v &part label null 4 48 3075
  return &buffer %loaded %length

test a_short_buffer v fails InvalidArgument "`label` has 4 bytes, and the model needs 5"
  call zeros 4 -> &buffer
  hal.buffer.assert:rrrIii_v &buffer label null 5 48 3075
  return

test the_program_never_owns_the_last_reference ii = 0 0
  call zeros 4 -> &buffer
  hal.buffer.allocation.preserve:r_v &buffer
  hal.buffer.allocation.discard:r_i &buffer -> %discarded
  hal.buffer.allocation.is_terminal:r_i &buffer -> %terminal
  return %discarded %terminal

test a_view_keeps_its_shape_and_type riIii = 020304050607 2 3 268435464 1
  call upload hex:01020304050607 -> &buffer
  hal.buffer_view.create:rIIiiCID_r &buffer 1 6 268435464 1 2,3 -> &view
  hal.buffer_view.assert:rriiCID_v &view label 268435464 1 2,3
  hal.buffer_view.trace:rCrD_v label &view
  hal.buffer_view.buffer:r_r &view -> &part
  hal.buffer_view.rank:r_i &view -> %rank
  hal.buffer_view.dim:ri_I &view 1 -> %dim
  hal.buffer_view.element_type:r_i &view -> %type
  hal.buffer_view.encoding_type:r_i &view -> %encoding
  return &part %rank %dim %type %encoding

test a_view_of_another_shape v fails InvalidArgument "is tensor<2xi8>, and the model wants tensor<1x2xi8>"
  call vector ab 268435464 2 -> &view
  hal.buffer_view.assert:rriiCID_v &view label 268435464 1 1,2
  return

# The queue

test a_queue_allocates_reads_and_copies rr = 02030405 03040405
  hal.ex.file.from_memory:rIirIIi_r null -1 1 hex:000102030405 1 5 0 -> &file
  hal.device.queue.alloca:rIrriiiI_r null -1 null null 0 48 3075 4 -> &old
  hal.device.queue.alloca:rIrrIiiII_r null -1 null null 0 48 3075 4 0 -> &new
  hal.device.queue.read:rIrrrIrIIi_v null -1 null null &file 1 &old 0 4 0
  hal.device.queue.read:rIrrrIrIII_v null -1 null null &file 3 &new 2 2 0
  hal.device.queue.copy:rIrrrIrIII_v null -1 null null &old 1 &new 0 2 0
  hal.device.queue.flush:rI_v null -1
  return &old &new

test each_queue_operation_signals_its_fence iii = 17 0 0
  call zeros 4 -> &buffer
  hal.fence.create:ri_r null 0 -> &first
  hal.fence.create:rI_r null 0 -> &second
  hal.fence.create:rI_r null 0 -> &third
  hal.fence.join:ICrD_r 0 &first,&third -> &both
  hal.device.queue.dealloca:rIrrr_v null -1 null &first &buffer
  hal.fence.query:r_i &both -> %before
  hal.device.queue.barrier:rIrrI_v null -1 &first &second 0
  hal.device.queue.dealloca:rIrrrI_v null -1 &second &third &buffer 0
  hal.fence.await:iICrD_i -1 0 &both -> %code
  hal.fence.query:r_i &both -> %after
  return %before %code %after

test the_program_signals_and_fails_fences iii = 4 0 5
  hal.fence.create:rI_r null 0 -> &fence
  hal.fence.create:rI_r null 0 -> &failed
  hal.fence.join:CrD_r &fence,null -> &joined
  hal.fence.await:iCrD_i 1 &joined -> %early
  hal.fence.signal:r_v &fence
  hal.fence.await:iCrD_i 1000 &joined -> %late
  hal.fence.fail:ri_v &failed 5
  hal.fence.query:r_i &failed -> %failure
  return %early %late %failure

test a_wait_that_would_never_end v fails FailedPrecondition "a fence that nothing is going to signal"
  hal.fence.create:rI_r null 0 -> &fence
  hal.fence.await:iCrD_i -1 &fence -> %code
  return

test an_old_write_to_a_file v fails PermissionDenied "can only be read"
  hal.ex.file.from_memory:rIirIIi_r null -1 1 text 0 4 0 -> &file
  hal.device.queue.write:rIrrrIrIIi_v null -1 null null null 0 &file 0 4 0
  return

test a_write_to_a_file v fails PermissionDenied "can only be read"
  hal.ex.file.from_memory:rIirIIi_r null -1 1 text 0 4 0 -> &file
  hal.device.queue.write:rIrrrIrIII_v null -1 null null null 0 &file 0 4 0
  return

# Command buffers

test transfers_before_binding_tables r = 0007070062630707
  call zeros 8 -> &buffer
  hal.command_buffer.create:riii_r null 1 3 0 -> &commands
  hal.command_buffer.begin_debug_group:rr_v &commands label
  hal.command_buffer.fill_buffer:rrIIii_v &commands &buffer 1 2 7 1
  hal.command_buffer.update_buffer:rrIrII_v &commands abc 1 &buffer 4 2
  hal.command_buffer.execution_barrier:riii_v &commands 28 13 0
  hal.command_buffer.copy_buffer:rrIrII_v &commands &buffer 1 &buffer 6 2
  hal.command_buffer.end_debug_group:r_v &commands
  hal.command_buffer.finalize:r_v &commands
  hal.device.queue.execute:rIrrCrD_v null -1 null null &commands
  return &buffer

test transfers_through_slots_in_version_5 rr = 00000102 62630102
  call zeros 4 -> &a
  call zeros 4 -> &b
  hal.command_buffer.create:riiIi_r null 0 3 -1 2 -> &commands
  hal.command_buffer.fill_buffer:rrIIiii_v &commands null 2 2 1 513 2
  hal.command_buffer.update_buffer:rrIrIIi_v &commands abc 1 null 0 2 0
  hal.command_buffer.execution_barrier:riii_v &commands 28 13 0
  hal.command_buffer.copy_buffer:riirIrII_v &commands 1 0 null 2 null 2 2
  hal.command_buffer.finalize:r_v &commands
  hal.device.queue.execute.indirect:rIrrrCrIID_v null -1 null null &commands &b,0,4,&a,0,4
  return &a &b

test transfers_through_slots_since_version_6 r = 0000010262630102
  call zeros 8 -> &buffer
  hal.command_buffer.create:riiIi_r null 0 3 -1 2 -> &commands
  hal.command_buffer.advise_buffer:rrIIIi_v &commands &buffer 0 0 0 0
  hal.command_buffer.invalidate_buffer:rirII_v &commands 0 null 0 4
  hal.command_buffer.fill_buffer:rrIIiIiI_v &commands null 2 2 1 513 2 0
  hal.command_buffer.update_buffer:rrIrIIiI_v &commands abc 1 null 0 2 0 0
  hal.command_buffer.execution_barrier:riiI_v &commands 28 13 0
  hal.command_buffer.copy_buffer:riirIrIII_v &commands 1 0 null 2 null 2 2 0
  hal.command_buffer.flush_buffer:rirII_v &commands 0 null 0 4
  hal.command_buffer.finalize:r_v &commands
  hal.device.queue.execute.indirect:rIrrrICrIID_v null -1 null null &commands 0 &buffer,4,4,&buffer,0,4
  return &buffer

# The kernel adds its first two bindings and the difference of its first two constants, into its third binding.
# Each dispatch here adds a number of its own to the same sum.

test dispatches_before_version_5 i = 31
  call zeros 256 -> &zeros
  call zeros 256 -> &sum
  call upload hex:00000000010000000100000001000000 -> &counts
  hal.descriptor_set_layout.create:riCiiiD_r null 0 0,7,0,1,7,0,2,7,0 -> &set
  hal.pipeline_layout.create:riCrD_r null 4 &set -> &layout
  hal.executable.create:rrrrCrD_r null vulkan-spirv-fb file:benches/step.spve null &layout -> &kernel
  call begin -> &commands
  hal.command_buffer.push_descriptor_set:rriCiirIID_v &commands &layout 0 2,0,&sum,0,256,0,0,&zeros,0,256,1,0,&sum,0,256
  hal.command_buffer.push_constants:rriCiD_v &commands &layout 0 100,101,0,0
  hal.command_buffer.dispatch:rriiii_v &commands &kernel 0 1 1 1
  call add_next &commands 102
  hal.command_buffer.dispatch:rriiiiI_v &commands &kernel 0 1 1 1 0
  call add_next &commands 104
  hal.command_buffer.dispatch.indirect:rrirI_v &commands &kernel 0 &counts 4
  call add_next &commands 108
  hal.command_buffer.dispatch.indirect:rriirI_v &commands &kernel 0 0 &counts 4
  call add_next &commands 116
  hal.command_buffer.dispatch.indirect:rriirII_v &commands &kernel 0 0 &counts 4 0
  call finish &commands
  hal.buffer.load:rIi_i &sum 252 4 -> %sum
  return %sum

func add_next ri_v &commands %second_constant
  hal.command_buffer.execution_barrier:riii_v &commands 28 13 0
  hal.command_buffer.push_constants:rriCiD_v &commands null 1 %second_constant
  return

test dispatches_since_version_5 i = 63
  call zeros 256 -> &zeros
  call zeros 256 -> &sum
  call upload hex:00000000010000000100000001000000 -> &counts
  hal.executable.create:rrrr_r null vulkan-spirv-fb file:benches/step.spve null -> &first
  hal.executable.create2:rrrr_r null vulkan-spirv-fb file:benches/step.spve null -> &second
  hal.executable.create:rIrrr_r null -1 webgpu-wgsl-fb file:benches/step.wgslfb null -> &third
  hal.executable.lookup.function:rr_I &third d0 -> %entry
  call begin -> &c
  hal.command_buffer.dispatch:rriiiiICiDCiirIID_v &c &first 0 1 1 1 0 0,1,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  hal.command_buffer.execution_barrier:riiI_v &c 28 13 0
  hal.command_buffer.dispatch2:rriiiiICiDCiirIID_v &c &second 0 1 1 1 0 0,2,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  hal.command_buffer.execution_barrier:riiI_v &c 28 13 0
  hal.command_buffer.dispatch:rrIiiiICiDCiirIID_v &c &third %entry 1 1 1 0 0,4,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  hal.command_buffer.execution_barrier:riiI_v &c 28 13 0
  hal.command_buffer.dispatch.indirect:rriirIICiDCiirIID_v &c &first 0 0 &counts 4 0 0,8,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  hal.command_buffer.execution_barrier:riiI_v &c 28 13 0
  hal.command_buffer.dispatch2.indirect:rriirIICiDCiirIID_v &c &first 0 0 &counts 4 0 0,16,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  hal.command_buffer.execution_barrier:riiI_v &c 28 13 0
  hal.command_buffer.dispatch.indirect:rrIirIICiDCiirIID_v &c &first 0 0 &counts 4 0 0,32,0,0 0,0,&zeros,0,256,0,0,&sum,0,256,0,0,&sum,0,256
  call finish &c
  hal.buffer.load:rIi_i &sum 252 4 -> %sum
  return %sum

test a_dispatch_with_too_few_bindings v fails InvalidArgument "takes 4 constants and 3 bindings, and is given 4 and 1"
  call zeros 256 -> &zeros
  hal.executable.create:rrrr_r null vulkan-spirv-fb file:benches/step.spve null -> &kernel
  call begin -> &commands
  hal.command_buffer.dispatch:rriiiiICiDCiirIID_v &commands &kernel 0 1 1 1 0 0,1,0,0 0,0,&zeros,0,256
  return

test a_binding_past_the_devices_limit v fails OutOfRange "--iree-stream-resource-max-allocation-size="
  hal.executable.create:rrrr_r null vulkan-spirv-fb file:benches/step.spve null -> &kernel
  call begin -> &commands
  hal.command_buffer.dispatch:rriiiiICiDCiirIID_v &commands &kernel 0 1 1 1 0 0,1,0,0 0,0,null,0,1000000000000
  return

# Parameters. Scope `model` has `w`, whose bytes are 1 to 6, and `state`, which starts as four zeros.
# A key is an offset and a length in the names. A span is a parameter's offset, a buffer's offset and a length.

test parameters_are_loaded_and_gathered rr = 030405 0000000304050000
  rodata hex:0500000001000000 &keys
  rodata hex:020000000000000000000000000000000300000000000000 &at_zero
  rodata hex:020000000000000003000000000000000300000000000000 &at_three
  io_parameters.load:rIrrrIiirrr_r null -1 null null model -1 48 3075 &keys statew &at_zero -> &list
  list.get.ref &list 0 hal.buffer &loaded
  call zeros 8 -> &gathered
  io_parameters.gather:rIrrrrrrr_v null -1 null null model &gathered &keys statew &at_three
  return &loaded &gathered

test what_is_scattered_is_loaded_again r = 00626300
  rodata hex:0000000005000000 &keys
  call upload abcd -> &source
  io_parameters.scatter:rIrrrrrrr_v null -1 null null &source model &keys state hex:010000000000000001000000000000000200000000000000
  io_parameters.gather:rIrrrrrrr_v null -1 null null model &source &keys state hex:000000000000000000000000000000000400000000000000
  return &source

test a_parameter_that_is_too_short v fails OutOfRange "`w` of scope `model` has 6 bytes, and the model needs 7"
  io_parameters.load:rIrrrIiirrr_r null -1 null null model -1 48 3075 hex:0000000001000000 w hex:000000000000000000000000000000000700000000000000 -> &list
  return

# Checks. The floats are 1, 1.00005 and 1.5.

test checks_that_hold i = 1
  call vector hex:0000803f 553648160 1 -> &one
  call vector hex:a301803f 553648160 1 -> &near
  call vector hex:0000c03f 553648160 1 -> &far
  check.expect_true:i_v 2
  check.expect_false:i_v 0
  check.expect_all_true:rr_v null &one
  check.expect_eq:rrr_v null &one &one
  check.expect_almost_eq:rrr_v null &one &near
  check.expect_almost_eq:rrrff_v null &one &far 0.25 0.25
  return 1

test a_false_check v fails FailedPrecondition "a value is false"
  check.expect_true:i_v 0
  return

test a_true_check v fails FailedPrecondition "a value is true"
  check.expect_false:i_v 1
  return

test a_false_element v fails FailedPrecondition "element 1 is false"
  call vector hex:010001 268435464 3 -> &view
  check.expect_all_true:rr_v null &view
  return

test unequal_tensors v fails FailedPrecondition "element 0 is 1, not 1.00005"
  call vector hex:0000803f 553648160 1 -> &one
  call vector hex:a301803f 553648160 1 -> &near
  check.expect_eq:rrr_v null &one &near
  return

test distant_tensors v fails FailedPrecondition "element 0 is 1, not 1.5"
  call vector hex:0000803f 553648160 1 -> &one
  call vector hex:0000c03f 553648160 1 -> &far
  check.expect_almost_eq:rrrff_v null &one &far 0.25 0.1
  return
