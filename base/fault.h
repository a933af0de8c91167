/* base/fault.h: makes the nth allocation or I/O call fail, so that tests can walk every failure path.
 * The environment's MRSQL_FAIL_ALLOC and MRSQL_FAIL_IO give n, counted from 1. If MRSQL_FAIL_SIGNAL gives a
 * signal's number, that call raises it instead. */
#pragma once

#include "base/common.h"

typedef enum FaultKind { FAULT_ALLOC, FAULT_IO } FaultKind;

void faults_arm(void); /* Reads the environment. Call once, before any thread starts. */
/* True if this call is the one to fail; errno is then set. */
bool fault_strikes(FaultKind kind);
