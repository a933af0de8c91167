/* base/doubles.cc: fast_float and Dragonbox for C. Only their headers are used: no C++ library is linked. */
#include "base/doubles.h"

#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

ShortestDigits double_shortest(double value)
{
    auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore,
                                              jkj::dragonbox::policy::trailing_zero::ignore);
    return { decimal.significand, decimal.exponent };
}

bool double_read(const char *first, const char *last, double *value)
{
    auto result = fast_float::from_chars(first, last, *value);
    return result.ec != std::errc::invalid_argument && result.ptr == last;
}
