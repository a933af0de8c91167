/* runtime/group/key_table.h: finds the group of each key that one thread meets.
 *
 * A key is a fixed number of words (key_layout.h), so hashing and comparing never branch on a type. The table
 * is open-addressed, and a slot holds the key and then its room. A caller that keeps a group's data there
 * pays one cache miss for each row, which is twice as fast on large tables as following a number to it. */
#pragma once

#include "runtime/stage.h"

typedef struct KeyTable KeyTable;

/* The keys are the job's group keys, of which there must be some. The first kind numbers its groups from 0.
 * In the second, a group is a slot with `room` zeroed bytes, which holds only until keys are next
 * looked up. */
KeyTable *key_table_new(const Job *job);
KeyTable *key_table_new_with_rooms(const Job *job, size_t room);

void key_table_assign(KeyTable *table, const Batch *batch, uint32_t *groups);
/* As that, but adds no key: it lists the rows whose keys it lacks, ascending, and returns how many. */
uint32_t key_table_find(KeyTable *table, const Batch *batch, uint32_t *groups, uint32_t *missing);

/* Group g has the room at first + g * stride. A batch of spare ones follows, from group `end`. */
typedef struct Rooms {
    char *first;
    size_t stride;
    uint32_t end;
} Rooms;

Rooms key_table_rooms(const KeyTable *table);
uint32_t key_table_count(const KeyTable *table);
bool key_table_is_full(const KeyTable *table); /* Another batch of keys would double its size. */
size_t key_table_size(const KeyTable *table);  /* In bytes. */
/* Lists up to a batch of groups, and returns how many: 0 at the end. `*cursor` starts as 0. */
uint32_t key_table_list(const KeyTable *table, uint32_t *cursor, uint32_t *groups);
/* The keys of these groups, as one vector for each key. They borrow from `scratch` and the table. */
void key_table_read(const KeyTable *table, const uint32_t *groups, uint32_t count, Arena *scratch,
                    Vector *keys);
void key_table_clear(KeyTable *table);
void key_table_free(KeyTable *table); /* Accepts NULL. */
