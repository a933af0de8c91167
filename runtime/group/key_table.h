/* runtime/group/key_table.h: numbers the distinct keys that one thread meets, from 0.
 *
 * A key is a fixed number of words (key_layout.h), so hashing and comparing never branch on a type. The slots
 * are open-addressed and hold only numbers. */
#pragma once

#include "runtime/stage.h"

typedef struct KeyTable KeyTable;

/* The keys are the job's group keys, of which there must be some. */
KeyTable *key_table_new(const Job *job);
void key_table_assign(KeyTable *table, const Batch *batch, uint32_t *groups);
/* As that, but adds no key: it lists the rows whose keys it lacks, ascending, and returns how many. The table
 * must not be empty. */
uint32_t key_table_find(KeyTable *table, const Batch *batch, uint32_t *groups, uint32_t *missing);
uint32_t key_table_count(const KeyTable *table);
size_t key_table_size(const KeyTable *table); /* In bytes. */
/* The keys numbered from `first`, as one vector for each key. They borrow from `scratch` and the table. */
void key_table_read(const KeyTable *table, uint32_t first, uint32_t count, Arena *scratch, Vector *keys);
void key_table_clear(KeyTable *table);
void key_table_free(KeyTable *table); /* Accepts NULL. */
