// Controls a stand-in for the Vulkan loader that passes calls on, and fails those that it is told
// to. The library under test is the one that ships; it has no hooks of its own.
#pragma once
#include <stdbool.h>

// Fails the nth fallible Vulkan call from now, counting from 1; 0 for none.
void loader_fail_call(int n);
// Whether that call has been reached.
bool loader_has_failed(void);

// While stalled, the device seems to finish nothing.
void loader_stall(bool stalled);
// While lost, the queue and its timeline say so.
void loader_lose_device(bool lost);

// Devices, allocations, pipelines and the like that have been made and not destroyed.
int loader_live_objects(void);
