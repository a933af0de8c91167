/* udf/prelude.h: the text of udf/prelude.sql and udf/hive.sql, each ended by a NUL. */
#pragma once

extern const char prelude_sql[];
extern const char hive_prelude_sql[];
