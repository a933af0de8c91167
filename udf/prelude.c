/* udf/prelude.c: builds the preludes into the binary. */
#include "udf/prelude.h"

#define EMBED(symbol, path)                                                                                  \
    __asm__(".pushsection .rodata\n.global " #symbol "\n" #symbol ":\n.incbin \"" path                       \
            "\"\n.byte 0\n.popsection")

EMBED(prelude_sql, "udf/prelude.sql");
EMBED(hive_prelude_sql, "udf/hive.sql");
