/* formats/scan/kernels.inc: every kernel, over the including file's primitives, as the table KERNELS. */
#include "formats/scan/index.inc"
#include "formats/scan/parse.inc"

const Kernels KERNELS = {
    .index = index_text,
    .parse_text = parse_texts,
    .parse_double = parse_doubles,
    .parse_integer = parse_integers,
    .parse_decimal = parse_decimals,
    .parse_date = parse_dates,
    .parse_timestamp = parse_timestamps,
    .parse_bool = parse_bools,
};
