// Runs a grid one threadgroup at a time. Invocations that wait for each other are coroutines, and
// each runs alone until it must wait, so a missing barrier always shows.

#include "runtime.h"

#include <string.h>
#include <ucontext.h>

namespace standin {
namespace {

constexpr unsigned kMaxThreads = 1024;

struct Gate {
  unsigned arrived, openings;
};

struct Thread {
  ucontext_t context;
  Call call;
  unsigned long offered;
  bool done;
  alignas(16) char stack[256 << 10];
};

Thread threads[kMaxThreads];
Gate group_gate, simd_gates[kMaxThreads / kSimdWidth];
ucontext_t scheduler;
unsigned count, current;
bool progressed;
void (*function)(const Call*);

void wait(Gate& gate, unsigned expected) {
  const unsigned openings = gate.openings;
  progressed = true;
  if (++gate.arrived == expected) gate = {0, openings + 1};
  while (gate.openings == openings) swapcontext(&threads[current].context, &scheduler);
}

void start() {
  function(&threads[current].call);
  threads[current].done = progressed = true;
}

// False if some invocations wait for others that never come.
bool run_together() {
  group_gate = {};
  memset(simd_gates, 0, sizeof simd_gates);
  for (Thread* thread = threads; thread < threads + count; ++thread) {
    getcontext(&thread->context);
    thread->context.uc_stack.ss_sp = thread->stack;
    thread->context.uc_stack.ss_size = sizeof thread->stack;
    thread->context.uc_link = &scheduler;
    thread->done = false;
    makecontext(&thread->context, start, 0);
  }
  for (unsigned left = count; left > 0;) {
    progressed = false;
    for (current = 0; current < count; ++current) {
      if (threads[current].done) continue;
      swapcontext(&scheduler, &threads[current].context);
      left -= threads[current].done;
    }
    if (!progressed) return false;
  }
  return true;
}

void unflatten(unsigned index, const unsigned* size, unsigned* out) {
  for (int axis = 0; axis < 3; index /= size[axis++]) out[axis] = index % size[axis];
}

}  // namespace

unsigned lane() { return current % kSimdWidth; }

void wait_for_threadgroup() { wait(group_gate, count); }

unsigned lane_count() {
  const unsigned rest = count - (current - lane());
  return rest < kSimdWidth ? rest : kSimdWidth;
}

void wait_for_simdgroup() { wait(simd_gates[current / kSimdWidth], lane_count()); }

unsigned long exchange(unsigned long value, unsigned from) {
  threads[current].offered = value;
  wait_for_simdgroup();
  value = threads[current - lane() + from % kSimdWidth].offered;
  wait_for_simdgroup();
  return value;
}

// Threadgroup memory starts as bytes of 0xCD, since Metal does not zero it either.
extern "C" bool standin_dispatch(void (*entry)(const Call*), Call* call, bool together) {
  function = entry;
  count = call->size[0] * call->size[1] * call->size[2];
  for (unsigned group = 0; group < call->groups[0] * call->groups[1] * call->groups[2]; ++group) {
    unflatten(group, call->groups, call->group);
    for (int i = 0; i < 31 && call->shared[i]; ++i) memset(call->shared[i], 0xCD, call->shared_bytes[i]);
    for (call->index = 0; call->index < count; ++call->index) {
      unflatten(call->index, call->size, call->local);
      if (together) {
        threads[call->index].call = *call;
      } else {
        entry(call);
      }
    }
    if (together && !run_together()) return false;
  }
  return true;
}

}  // namespace standin
