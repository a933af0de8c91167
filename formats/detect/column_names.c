#include "formats/detect/column_names.h"

#include "base/names.h"

#define LONGEST_SOUGHT 512

static uint32_t *find_slot(const NameSet *set, const char *name)
{
    for (uint64_t at = name_hash(name);; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot || names_equal(set->names.items[*slot - 1], name))
            return slot;
    }
}

uint32_t name_set_find(const NameSet *set, const char *name)
{
    uint32_t slot = set->slot_count ? *find_slot(set, name) : 0;
    return slot ? slot - 1 : NAME_ABSENT;
}

/* Names that were pasted from a page bring spaces that cannot be seen. */
static Word trim_name(Word name)
{
    static const char *const spaces[] = { " ", "\t", "\r", "\n", "\u00A0", "\u200B", "\u3000", "\uFEFF" };
    for (size_t before = 0; name.length != before;) {
        before = name.length;
        if (!before || (is_alphanumeric(*name.text) && is_alphanumeric(name.text[before - 1])))
            break;
        for (size_t i = 0; i < COUNT_OF(spaces); i++) {
            word_take(&name, spaces[i]);
            word_take_ending(&name, spaces[i]);
        }
    }
    return name;
}

uint32_t name_set_find_word(const NameSet *set, Word word)
{
    word = trim_name(word);
    char name[LONGEST_SOUGHT + 1];
    if (!set->slot_count || !word.length || word.length > LONGEST_SOUGHT)
        return NAME_ABSENT;
    *(char *)mempcpy(name, word.text, word.length) = '\0';
    return name_set_find(set, name);
}

void name_set_add(NameSet *set, const char *name, Arena *arena)
{
    if (2 * set->names.count >= set->slot_count) {
        set->slot_count = MAX(32, 4 * set->slot_count);
        set->slots = ARENA_NEW(arena, uint32_t, set->slot_count);
        for (uint32_t i = 0; i < set->names.count; i++)
            *find_slot(set, set->names.items[i]) = i + 1;
    }
    uint32_t *slot = find_slot(set, name);
    if (*slot)
        return;
    ARRAY_PUSH(arena, set->names, name);
    *slot = set->names.count;
}

void name_set_add_all(NameSet *set, NameList names, Arena *arena)
{
    for (uint32_t i = 0; i < names.count; i++)
        name_set_add(set, names.items[i], arena);
}

static bool has_suffix(const NameSet *set, const char *name, uint32_t suffix, Arena *arena)
{
    return name_set_find(set, arena_printf(arena, "%s_%u", name, suffix)) != NAME_ABSENT;
}

/* Doubles and then halves, so that thousands of equal names do not take quadratic time. */
static uint32_t free_suffix(const NameSet *set, const char *name, Arena *arena)
{
    uint32_t taken = 0, free = 1;
    for (; has_suffix(set, name, free, arena); free *= 2)
        taken = free;
    while (free - taken > 1) {
        uint32_t middle = taken + (free - taken) / 2;
        *(has_suffix(set, name, middle, arena) ? &taken : &free) = middle;
    }
    return free;
}

const char *name_set_add_unique(NameSet *set, const char *name, Arena *arena)
{
    if (name_set_find(set, name) != NAME_ABSENT) {
        Arena scratch = { 0 };
        name = arena_printf(arena, "%s_%u", name, free_suffix(set, name, &scratch));
        arena_free(&scratch);
    }
    name_set_add(set, name, arena);
    return name;
}

static Word without_comment_sign(Word word)
{
    return word_take(&word, "#") ? word_trim(word) : word;
}

uint32_t name_set_count_in(const NameSet *set, const Row *row)
{
    uint32_t count = 0;
    for (uint32_t i = 0; set->slot_count && i < row->count; i++)
        count += name_set_find_word(set, row_word(row, i)) != NAME_ABSENT ||
                 (i == 0 && row->filled > 1 &&
                  name_set_find_word(set, without_comment_sign(row_word(row, i))) != NAME_ABSENT);
    return count;
}

const char *positional_name(uint32_t field, Arena *arena)
{
    return arena_printf(arena, "c%u", field + 1);
}

bool is_positional_name(const char *name)
{
    return (*name | 0x20) == 'c' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

void add_header_names(NameSet *set, const Layout *layout, const Row *row, uint32_t count, const NameSet *used,
                      Arena *arena)
{
    for (uint32_t i = 0; i < count; i++) {
        Text text = field_text(layout, &row->fields[i], arena);
        Word word = trim_name((Word){ text_data(&text), text_length(&text) });
        if (i == 0 && name_set_find_word(used, without_comment_sign(word)) != NAME_ABSENT)
            word = without_comment_sign(word);
        name_set_add_unique(set,
                            word.length && *word.text ? arena_strndup(arena, word.text, word.length)
                                                      : positional_name(set->names.count, arena),
                            arena);
    }
}
