# The opcodes that opcodes.txt has no examples for. A test gives its results after `=`, or its error after `fails`.

test constants_and_zeros_of_each_type iIfFiIfF = -7 5000000000 1.5 -2.25 0 0 0 0
  const.i32 1 %i
  const.i64 -1 %I
  const.f32 1 %f
  const.f64 1 %F
  zero.i32 %i
  zero.i64 %I
  zero.f32 %f
  zero.f64 %F
  return -7 5000000000 1.5 -2.25 %i %I %f %F

test globals_are_read_back_through_their_offsets iIfFi = -7 5000000000 1.5 -2.25 1
  rodata text &text
  global.store.i32 0 -7
  global.store.f32 4 1.5
  global.store.i64 8 5000000000
  global.store.f64 16 -2.25
  global.store.ref 3 vm.buffer &text
  global.load.indirect.i32 0 %i
  global.load.indirect.f32 4 %f
  global.load.indirect.i64 8 %I
  global.load.indirect.f64 16 %F
  global.load.indirect.ref 3 vm.buffer &r
  eq.ref &r &text %same
  return %i %I %f %F %same

test globals_are_written_through_their_offsets iIfFi = 8 -6000000000 0.5 3.75 0
  rodata text &text
  global.store.indirect.i32 24 8
  global.store.indirect.f32 28 0.5
  global.store.indirect.i64 32 -6000000000
  global.store.indirect.f64 56 3.75
  global.store.indirect.ref 1 vm.buffer &text
  global.load.i32 24 %i
  global.load.f32 28 %f
  global.load.i64 32 %I
  global.load.f64 56 %F
  global.load.ref 1 vm.buffer &r
  ne.ref &r &text %differs
  return %i %I %f %F %differs

test a_list_of_any_type_holds_each iiIfFi = 5 -7 5000000000 1.5 -2.25 1
  list.alloc ? 2 &list
  list.reserve &list 100
  list.resize &list 5
  list.set.i32 &list 0 -7
  list.set.i64 &list 1 5000000000
  list.set.f32 &list 2 1.5
  list.set.f64 &list 3 -2.25
  list.set.ref &list 4 text
  list.size &list %size
  list.get.i32 &list 0 %i
  list.get.i64 &list 1 %I
  list.get.f32 &list 2 %f
  list.get.f64 &list 3 %F
  list.get.ref &list 4 vm.buffer &r
  eq.ref &r text %same
  return %size %i %I %f %F %same

test a_list_of_bytes_narrows_and_starts_as_zeros ii = -1 0
  list.alloc i8 2 &list
  list.resize &list 2
  list.set.i32 &list 0 511
  list.get.i32 &list 0 %set
  list.get.i32 &list 1 %unset
  return %set %unset

test a_switch_takes_its_default_out_of_range iiIfFI = 11 9 5000000000 9 0.25 3
  switch.i32 1 9 10,11 %chosen
  switch.i32 -1 9 10,11 %negative
  switch.i64 0 9 5000000000,11 %I
  switch.f32 2 9 0.5,0.25 %f
  switch.f64 1 9 0.5,0.25 %F
  switch.ref 1 vm.buffer a bb,ccc &r
  buffer.length &r %length
  return %chosen %negative %I %f %F %length

test references_are_selected_cast_and_assigned II = 1 2
  select.ref 5 vm.buffer a bb &first
  select.ref 0 vm.buffer a bb &second
  cast.ref &first vm.buffer &cast
  assign.ref &second &assigned
  buffer.length &cast %first
  buffer.length &assigned %second
  return %first %second

test a_reference_ends_at_its_last_use iiiii = 0 0 0 0 1
  rodata a &cleared
  rodata a &discarded
  rodata a &traced
  rodata a &moved
  null &cleared
  discard &discarded
  trace event &traced!
  assign.ref &moved! &kept
  print message &kept
  nonnull &cleared %cleared
  nonnull &discarded %discarded
  nonnull &traced %traced
  nonnull &moved %moved
  nonnull &kept %kept
  return %cleared %discarded %traced %moved %kept

test a_loop_carries_values_along_its_edges i = 55
  const.i32 10 %ten
  br turn,%ten>%left
turn:
  add.i32 %sum %left %added
  sub.i32 %left 1 %fewer
  cond_br %fewer turn,%added>%sum,%fewer>%left done
done:
  return %added

func pick i_i %index
  br_table %index other zero one
zero:
  return 10
one:
  return 11
other:
  return 99

test a_branch_table_has_a_default iiii = 10 11 99 99
  call pick 0 -> %zero
  call pick 1 -> %one
  call pick 2 -> %past
  call pick -1 -> %negative
  return %zero %one %past %negative

test yields_and_breaks_go_straight_on i = 4
  const.i32 4 %a
  yield first,%a>%b
first:
  break second,%b>%c
second:
  cond_break 1 third,%c>%d
third:
  fail 0 "is no failure"
  return %d

func reverse iIrfF_FfrIi %i %I &r %f %F
  return %F %f &r %I %i

test a_call_passes_whole_values_of_each_type FfIIi = -2.25 1.5 4 5000000000 -7
  call.yieldable reverse -7 5000000000 text 1.5 -2.25 -> %F %f &r %I %i after
after:
  buffer.length &r %length
  return %F %f %length %I %i

test a_variadic_import_may_yield i = 0
  call.variadic hal.fence.join:CrD_r null,null -> &fence
  call.yieldable.variadic hal.fence.await:iCrD_i -1 &fence,null -> %code after
after:
  return %code

test an_optional_import_may_be_absent ii = 1 0
  import.resolved ?hal.devices.count:v_i %known
  import.resolved ?other.function:v_v %unknown
  return %known %unknown

test loads_count_elements_and_extend_them iiiiiI = 254 -2 65532 -4 -196607 8589934590
  rodata hex:00fefcff0100fdff &bytes
  buffer.load.i8.u &bytes 1 %a
  buffer.load.i8.s &bytes 1 %b
  buffer.load.i16.u &bytes 1 %c
  buffer.load.i16.s &bytes 1 %d
  buffer.load.i32 &bytes 1 %e
  buffer.load.i64 hex:0000000000000000feffffff01000000 1 %f
  return %a %b %c %d %e %f

test stores_count_elements i = 1
  buffer.alloc 16 8 &bytes
  buffer.store.i8 &bytes 1 513
  buffer.store.i16 &bytes 1 770
  buffer.store.i32 &bytes 1 -252
  buffer.store.i64 &bytes 1 4294967301
  buffer.compare &bytes 0 hex:0001020304ffffff0500000001000000 0 16 %same
  return %same

test fills_count_elements ii = 1 0
  buffer.alloc 24 8 &bytes
  buffer.fill.i64 &bytes 1 2 4294967301
  buffer.fill.i32 &bytes 1 2 -252
  buffer.fill.i16 &bytes 1 2 770
  buffer.fill.i8 &bytes 1 2 1
  buffer.compare &bytes 0 hex:000101030203ffff04ffffff010000000500000001000000 0 24 %same
  buffer.compare &bytes 1 hex:0102 0 2 %other
  return %same %other

test buffers_hold_floats ffFF = 1.5 2.5 -2.25 8
  buffer.alloc 32 8 &bytes
  buffer.fill.f32 &bytes 1 2 1.5
  buffer.store.f32 &bytes 1 2.5
  buffer.fill.f64 &bytes 2 2 -2.25
  buffer.store.f64 &bytes 2 8
  buffer.load.f32 &bytes 2 %filled
  buffer.load.f32 &bytes 1 %stored
  buffer.load.f64 &bytes 3 %wide_filled
  buffer.load.f64 &bytes 2 %wide_stored
  return %filled %stored %wide_filled %wide_stored

test a_clone_of_a_constant_can_be_copied_over_itself Ii = 5 1
  buffer.clone _abcde_ 1 5 1 &bytes
  buffer.copy &bytes 0 &bytes 1 3
  buffer.length &bytes %length
  buffer.compare &bytes 0 aabce 0 5 %same
  return %length %same

# The example in SipHash's paper: a129ca6149be45e5.
test a_hash_is_siphash I = -6833708440360172059
  buffer.hash hex:ff000102030405060708090a0b0c0d0e 1 15 %hash
  return %hash

test a_failure_has_the_programs_code_and_text v fails NotFound "the program failed: no such thing"
  fail 5 "no such thing"

test signed_division_by_zero v fails InvalidArgument "divides by zero"
  div.i32.s 1 0 %x
  return

test unsigned_remainder_by_zero v fails InvalidArgument "divides by zero"
  rem.i64.u 1 0 %x
  return

test an_index_past_a_list v fails OutOfRange "index 2 is past the end of a list of 0"
  list.alloc i32 4 &list
  list.get.i32 &list 2 %x
  return

test an_index_past_a_buffer v fails OutOfRange "the byte buffer"
  buffer.load.i32 abcdefg 1 %x
  return

test an_offset_past_the_globals v fails OutOfRange "the globals"
  global.load.indirect.i64 60 %x
  return

test a_write_to_a_constant v fails PermissionDenied "writes to one of its constants"
  buffer.store.i8 text 0 1
  return

test a_null_list v fails InvalidArgument "gives null where vm.list is needed"
  list.size null %size
  return

test a_cast_to_another_type v fails InvalidArgument "gives vm.buffer where vm.list is needed"
  cast.ref text vm.list<i32> &list
  return

test a_call_of_an_absent_import v fails NotFound "`other.function` is absent"
  ?other.function:v_v
  return

test runaway_recursion v fails ResourceExhausted "calls is 10001; the limit is 10000"
  call runaway_recursion
  return

test an_oversized_list v fails ResourceExhausted "the limit is 268435456"
  list.alloc i32 2000000000 &list
  return

test an_oversized_buffer v fails ResourceExhausted "the limit is 268435456"
  buffer.alloc -1 8 &bytes
  return

test a_list_inside_itself v fails InvalidArgument "cannot hold itself"
  list.alloc ? 1 &outer
  list.alloc ? 1 &inner
  list.resize &outer 1
  list.resize &inner 1
  list.set.ref &outer 0 &inner
  list.set.ref &inner 0 &outer
  return

test lists_nested_without_end v fails ResourceExhausted "lists inside lists is 65; the limit is 64"
  br turn
turn:
  list.alloc ? 1 &outer
  list.resize &outer 1
  list.set.ref &outer 0 &inner
  br turn,&outer>&inner
