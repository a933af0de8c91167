/* cli/machine.h: how much of the machine this process may use, given its CPU mask, limits and cgroups. */
#pragma once

#include "base/common.h"

uint32_t usable_cores(void);
size_t usable_memory(void);
