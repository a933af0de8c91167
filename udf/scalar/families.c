#include "udf/scalar/families.h"

const ScalarFamily *const scalar_families[] = {
    &arithmetic_functions,     &comparison_functions, &membership_functions,  &logic_functions,
    &text_functions,           &search_functions,     &like_functions,        &split_functions,
    &regex_functions,          &address_functions,    &date_part_functions,   &date_shift_functions,
    &date_span_functions,      &date_text_functions,  &digest_functions,      &encoding_functions,
    &format_functions,         &integer_functions,    &interval_functions,    &list_functions,
    &list_aggregate_functions, &list_order_functions, &list_series_functions, &list_lambda_functions,
    &date_template_functions,  &date_zone_functions,  &maths_functions,       &reshape_functions,
    &rounding_functions,       &similarity_functions, &hive_functions,        NULL,
};
