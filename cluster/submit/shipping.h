/* cluster/submit/shipping.h: gets to the nodes whatever a task needs beside its input. */
#pragma once

#include "cluster/pass.h"
#include "cluster/submit/broker.h"

/* Zeroed, nothing has been shipped. */
typedef struct ShippedProgram {
    Arena arena;
    NameList libraries; /* By their paths here. */
    NameList plugins;   /* By their names in STAGING/program. */
    bool has_program;
} ShippedProgram;

/* Uploads this program and the libraries and plug-ins that it has loaded since the last call. */
MUST_CHECK bool ship_program(ShippedProgram *shipped, const Broker *broker, Error *err);
/* Adds the files that the plan's TRANSFORM commands name, and those in `more`, which commas separate. */
MUST_CHECK bool ship_files(Shipment *shipment, const Plan *plan, const char *more, Arena *arena, Error *err);
