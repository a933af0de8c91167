/* runtime/operators/compute.h: the operators that evaluate expressions and yield rows made of the results. */
#pragma once

#include "runtime/stage.h"

Stage *project_stage_new(const Operator *op, Stage *next);  /* OP_PROJECT and OP_EXPAND */
Stage *generate_stage_new(const Operator *op, Stage *next); /* OP_UNNEST and OP_TABLE_FUNCTION */
