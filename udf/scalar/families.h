/* udf/scalar/families.h: the tables of built-in scalar functions, one from each file of this folder. */
#pragma once

#include "udf/scalar.h"

/* For the row of a function that writes text with run_writer(). */
#define WRITES(function) .result = TYPE_TEXT, .run = run_writer, .write = (function)

extern const ScalarFamily arithmetic_functions;
extern const ScalarFamily comparison_functions;
extern const ScalarFamily membership_functions;
extern const ScalarFamily logic_functions;
extern const ScalarFamily text_functions;
extern const ScalarFamily search_functions;
extern const ScalarFamily like_functions;
extern const ScalarFamily split_functions;
extern const ScalarFamily regex_functions;
extern const ScalarFamily address_functions;
extern const ScalarFamily date_part_functions;
extern const ScalarFamily date_shift_functions;
extern const ScalarFamily date_span_functions;
extern const ScalarFamily date_text_functions;
extern const ScalarFamily digest_functions;
extern const ScalarFamily encoding_functions;
extern const ScalarFamily format_functions;
extern const ScalarFamily hive_functions;
extern const ScalarFamily integer_functions;
extern const ScalarFamily interval_functions;
extern const ScalarFamily list_functions;
extern const ScalarFamily list_aggregate_functions;
extern const ScalarFamily list_order_functions;
extern const ScalarFamily list_series_functions;
extern const ScalarFamily list_lambda_functions;
extern const ScalarFamily date_template_functions;
extern const ScalarFamily date_zone_functions;
extern const ScalarFamily maths_functions;
extern const ScalarFamily reshape_functions;
extern const ScalarFamily rounding_functions;
extern const ScalarFamily similarity_functions;

/* All of them, ended by NULL. Between overloads that fit equally well, the earlier wins. */
extern const ScalarFamily *const scalar_families[];
