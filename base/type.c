#include "base/type.h"

#include <stdio.h>

Type type_list_of(Type element)
{
    Type list = element;
    list.id = TYPE_LIST;
    list.leaf = element.id == TYPE_LIST ? element.leaf : element.id;
    list.depth++;
    return list;
}

Type type_element(Type list)
{
    assert(list.id == TYPE_LIST);
    if (--list.depth)
        return list;
    return (Type){ .id = list.leaf, .precision = list.precision, .scale = list.scale };
}

TypeName type_name(Type type)
{
    static const char *const names[] = { "NULL", "BOOLEAN", "BIGINT",    "DECIMAL", "DOUBLE",
                                         "TEXT", "DATE",    "TIMESTAMP", "INTERVAL" };
    TypeName name = { 0 };
    uint8_t leaf = type.id == TYPE_LIST ? type.leaf : type.id;
    int length = leaf == TYPE_DECIMAL
                     ? snprintf(name.text, sizeof name.text, "DECIMAL(%u,%u)", type.precision, type.scale)
                     : snprintf(name.text, sizeof name.text, "%s", names[leaf]);
    for (unsigned i = 0; i < type.depth && length + 2 < (int)sizeof name.text; i++) {
        name.text[length++] = '[';
        name.text[length++] = ']';
    }
    return name;
}
