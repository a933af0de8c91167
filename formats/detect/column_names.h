/* formats/detect/column_names.h: sets of names, and the names that a header row gives. */
#pragma once

#include "formats/detect/rows.h"

#define NAME_ABSENT UINT32_MAX

/* Names in the order that they were added, found without regard to case. Zeroed is empty. */
typedef struct NameSet {
    NameList names;
    uint32_t *slots; /* An index plus one, or 0. */
    uint32_t slot_count;
} NameSet;

uint32_t name_set_find(const NameSet *set, const char *name);
uint32_t name_set_find_word(const NameSet *set, Word word);
void name_set_add(NameSet *set, const char *name, Arena *arena); /* Borrows the name; skips a repeat. */
void name_set_add_all(NameSet *set, NameList names, Arena *arena);
/* Adds the name, or for a repeat the first free one of name_1, name_2, ..., and returns what it added. */
const char *name_set_add_unique(NameSet *set, const char *name, Arena *arena);
/* How many of the row's fields are in the set. */
uint32_t name_set_count_in(const NameSet *set, const Row *row);

const char *positional_name(uint32_t field, Arena *arena); /* c1, c2, ... */
bool is_positional_name(const char *name);
/* Adds a name for each of the row's first `count` fields. `used` decides whether a leading # is part
 * of one. */
void add_header_names(NameSet *set, const Layout *layout, const Row *row, uint32_t count, const NameSet *used,
                      Arena *arena);
