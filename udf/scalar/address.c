/* udf/scalar/address.c: the parts of URLs and of file paths. */
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

typedef enum UrlPart {
    URL_PROTOCOL,
    URL_AUTHORITY,
    URL_USERINFO,
    URL_HOST,
    URL_PATH,
    URL_QUERY,
    URL_FILE,
    URL_REF,
    URL_PARTS
} UrlPart;

static const char *const url_part_names[URL_PARTS] = { "PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                                       "PATH",     "QUERY",     "FILE",     "REF" };

/* Ends `text` before its first `separator`, and returns what followed. That has no data if there was none. */
static Bytes cut_at(Bytes *text, char separator)
{
    size_t at = bytes_find(*text, (Bytes){ &separator, 1 });
    if (at == NOT_FOUND)
        return (Bytes){ NULL, 0 };
    Bytes rest = bytes_from(*text, at + 1);
    text->size = at;
    return rest;
}

static bool is_protocol(Bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_ascii_letter(c) && !(i && (is_digit(c) || c == '+' || c == '-' || c == '.')))
            return false;
    }
    return text.size > 0;
}

static void split_authority(Bytes *parts)
{
    Bytes user = parts[URL_AUTHORITY], host = cut_at(&user, '@');
    if (host.data)
        parts[URL_USERINFO] = user;
    else
        host = user;
    if (host.size && host.data[0] == '[') /* An IPv6 address has colons of its own. */
        host.size = MIN(bytes_find(host, (Bytes){ "]", 1 }), host.size - 1) + 1;
    else
        cut_at(&host, ':');
    parts[URL_HOST] = host;
}

/* protocol://userinfo@host:port/path?query#ref, as java.net.URL cuts it. Absent parts have no data. */
static void split_url(Bytes url, Bytes *parts)
{
    Bytes rest = cut_at(&url, ':');
    if (!rest.data || !is_protocol(url))
        return;
    parts[URL_PROTOCOL] = url;
    parts[URL_REF] = cut_at(&rest, '#');
    const char *end = rest.data + rest.size;
    parts[URL_QUERY] = cut_at(&rest, '?');
    parts[URL_HOST] = (Bytes){ rest.data, 0 };
    if (bytes_start_with(rest, (Bytes){ "//", 2 })) {
        parts[URL_AUTHORITY] = rest = bytes_from(rest, 2);
        cut_at(&parts[URL_AUTHORITY], '/');
        rest = bytes_from(rest, parts[URL_AUTHORITY].size);
        split_authority(parts);
    }
    parts[URL_PATH] = rest;
    parts[URL_FILE] = (Bytes){ rest.data, (size_t)(end - rest.data) };
}

static Bytes query_value(Bytes query, Bytes key)
{
    while (query.data) {
        Bytes name = query;
        query = cut_at(&name, '&');
        Bytes value = cut_at(&name, '=');
        if (value.data && name.size == key.size && bytes_start_with(name, key))
            return value;
    }
    return query;
}

static bool run_parse_url(ScalarCall *call)
{
    Text *results = call->result.values;
    UrlPart part = URL_PARTS;
    for (uint32_t i = 0; i < call->count; i++) {
        if (i == 0 || !call->args[1].constant) {
            const Text *name = &call_texts(call, 1)[i];
            for (part = 0;
                 part < URL_PARTS && (text_length(name) != strlen(url_part_names[part]) ||
                                      memcmp(text_data(name), url_part_names[part], text_length(name)) != 0);)
                part++;
        }
        if (part == URL_PARTS) {
            call_fail(call, "a URL has no part %s", call_quoted(call, 1, i));
            return error_hint(
                call->err, "The parts are HOST, PATH, QUERY, REF, PROTOCOL, AUTHORITY, FILE and USERINFO.");
        }
        Bytes parts[URL_PARTS] = { 0 };
        split_url(bytes_trim_blanks(bytes_of(&call_texts(call, 0)[i])), parts);
        Bytes found = parts[part];
        if (call->arg_count > 2)
            found = part == URL_QUERY ? query_value(found, bytes_of(&call_texts(call, 2)[i]))
                                      : (Bytes){ NULL, 0 };
        if (found.data)
            results[i] = text_of(found);
        else
            call_set_null(call, i);
    }
    return true;
}

static size_t file_name_start(Bytes path)
{
    while (path.size && path.data[path.size - 1] != '/' && path.data[path.size - 1] != '\\')
        path.size--;
    return path.size;
}

static bool run_file_name(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes path = bytes_of(&call_texts(call, 0)[i]), name = bytes_from(path, file_name_start(path));
        bool trims = call->arg_count > 1 && ((const uint8_t *)call->args[1].values)[i];
        const char *dot = trims ? memrchr(name.data, '.', name.size) : NULL;
        results[i] = text_view(name.data, dot ? (size_t)(dot - name.data) : name.size);
    }
    return true;
}

static bool run_folder_path(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes path = bytes_of(&call_texts(call, 0)[i]);
        size_t start = file_name_start(path);
        results[i] = text_view(path.data, start - (start > 0 && path.size > 1));
    }
    return true;
}

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "parse_url", .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, .optional = 1, .result = TYPE_TEXT,
      .flags = FN_CAN_FAIL, .run = run_parse_url,
      .help = { "url, part, key",
                "The HOST, PATH, QUERY, REF, PROTOCOL, AUTHORITY, FILE or USERINFO, or one key's value in the "
                "QUERY. NULL if there is none.",
                "parse_url('https://example.org/find?q=map', 'QUERY', 'q')", "map" } },
    { .name = "parse_filename", .args = { TYPE_TEXT, TYPE_BOOL }, .optional = 1, .result = TYPE_TEXT,
      .run = run_file_name,
      .help = { "path, trim_ending", "The last part of a path.", "parse_filename('logs/may.csv', true)",
                "may" } },
    { .name = "parse_dirpath", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_folder_path,
      .help = { "path", "A path without its last part.", "parse_dirpath('logs/2024/may.csv')", "logs/2024" } },
};
/* clang-format on */

const ScalarFamily address_functions = { "text", rows, COUNT_OF(rows) };
