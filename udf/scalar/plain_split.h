/* udf/scalar/plain_split.h: splits without a regular expression where the pattern needs none. */
#pragma once

#include "udf/scalar.h"

/* For regexp_split_to_array(text, constant). Replaces the call if it can, and otherwise leaves it alone. */
MUST_CHECK bool bind_plain_split(ScalarBinding *binding);
