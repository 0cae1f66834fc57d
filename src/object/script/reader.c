#include "object/script/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Reader reader_of_text(Script *script, bool is_ti, Position at, const char *text)
{
    return (Reader){script, script->arena, is_ti, .next = text, .file = at.file, .line = at.line};
}

Reader reader_open(Script *script, ScriptForm form, const char *path, const char *text)
{
    script->bytes_read += strlen(text);
    if (script->bytes_read > SCRIPT_MAX_BYTES)
        fail(IN_FILE(path), "the linker scripts exceed the limit of %d MiB",
             SCRIPT_MAX_BYTES >> 20);
    if (++script->files_read > SCRIPT_MAX_FILES)
        fail(IN_FILE(path), "more than the limit of %d linker scripts", SCRIPT_MAX_FILES);
    Reader r = reader_of_text(script, form == SCRIPT_TI, (Position){path, 1, 1}, text);
    r.line_start = text;
    return r;
}

static Position position_of(const Reader *r)
{
    return (Position){r->file, r->line, r->line_start ? (int)(r->next - r->line_start) + 1 : 0};
}

static void advance_to(Reader *r, const char *end)
{
    for (; r->next < end; r->next++) {
        if (*r->next == '\n') {
            r->line++;
            r->line_start = r->next + 1;
        }
    }
}

/* The preprocessor's `# LINE "FILE"` says where the next line came from. */
static void read_hash_line(Reader *r)
{
    enum { MOST_LINES = 1 << 30 };
    const char *end = r->next + strcspn(r->next, "\n");
    /* GNU ld has comments that start so. */
    if (isalpha((unsigned char)r->next[1 + (r->is_ti ? strspn(r->next + 1, " \t") : 0)]))
        fail(position_of(r),
             r->is_ti
                 ? "an unknown directive, or one that was not preprocessed"
                 : "a GNU linker script is not preprocessed; name a TI command file without -T");
    if (r->next[1] == ' ' && isdigit((unsigned char)r->next[2])) {
        char *rest;
        long line = strtol(r->next + 2, &rest, 10);
        const char *close = strncmp(rest, " \"", 2) ? NULL : memrchr(rest, '"', end - rest);
        if (close && close > rest + 1 && line < MOST_LINES) {
            r->file = arena_string(r->arena, rest + 2, (size_t)(close - rest - 2));
            r->line = (int)line - 1;
        }
    }
    r->next = end;
}

static void skip_space(Reader *r)
{
    for (;;) {
        if (isspace((unsigned char)*r->next)) {
            advance_to(r, r->next + 1);
        } else if (!strncmp(r->next, "/*", 2)) {
            const char *end = strstr(r->next + 2, "*/");
            if (!end)
                fail(position_of(r), "this comment has no end");
            advance_to(r, end + 2);
        } else if (r->is_ti && !strncmp(r->next, "//", 2)) {
            r->next += strcspn(r->next, "\n");
        } else if (*r->next == '#') {
            read_hash_line(r);
        } else {
            return;
        }
    }
}

Position reader_here(Reader *r)
{
    skip_space(r);
    return position_of(r);
}

bool reader_at_end(Reader *r)
{
    skip_space(r);
    return !*r->next;
}

bool reader_sees(Reader *r, const char *text)
{
    skip_space(r);
    return !strncmp(r->next, text, strlen(text));
}

bool reader_accept(Reader *r, const char *text)
{
    bool is_there = reader_sees(r, text);
    r->next += is_there ? strlen(text) : 0;
    return is_there;
}

void reader_expect(Reader *r, const char *text)
{
    if (!reader_accept(r, text))
        reader_fail_expected(r, arena_printf(r->arena, "'%s'", text));
}

bool reader_takes_char(char c, const char *chars)
{
    return isalnum((unsigned char)c) || (c && strchr(chars, c));
}

bool reader_keyword(Reader *r, const char *word)
{
    skip_space(r);
    size_t length = strlen(word);
    bool is_there = !(r->is_ti ? strncasecmp : strncmp)(r->next, word, length) &&
                    !reader_takes_char(r->next[length], SYMBOL_CHARS);
    r->next += is_there ? length : 0;
    return is_there;
}

bool reader_keyword_with(Reader *r, const char *word, const char *follower)
{
    skip_space(r);
    Reader ahead = *r;
    if (!reader_keyword(&ahead, word) || !reader_accept(&ahead, follower))
        return false;
    *r = ahead;
    return true;
}

const char *reader_name(Reader *r, const char *chars)
{
    enum { LONGEST = 4096 };
    Position at = reader_here(r);
    bool is_quoted = *r->next == '"';
    const char *start = r->next + is_quoted, *end = start;
    if (is_quoted) {
        end += strcspn(start, "\"\n");
        if (*end != '"')
            fail(at, "these quotes have no end");
    }
    while (!is_quoted && reader_takes_char(*end, chars) && !(r->is_ti && !strncmp(end, "/*", 2)))
        end++;
    if (end - start > LONGEST)
        fail(at, "a name is longer than the limit of %d characters", LONGEST);
    r->next = end + is_quoted;
    return is_quoted || end > start ? arena_string(r->arena, start, (size_t)(end - start)) : NULL;
}

const char *reader_expect_name(Reader *r, const char *chars, const char *what)
{
    const char *name = reader_name(r, chars);
    if (!name || !*name)
        reader_fail_expected(r, what);
    reader_count_item(r);
    return name;
}

void reader_fail_expected(Reader *r, const char *what)
{
    enum { MOST_SHOWN = 40 };
    Position at = reader_here(r);
    int length = 0;
    while (length < MOST_SHOWN && reader_takes_char(r->next[length], SYMBOL_CHARS))
        length++;
    if (!*r->next)
        fail(at, "expected %s before the end", what);
    /* Text from a manual often has no-break spaces, which must not pass for part of a name. */
    if ((unsigned char)*r->next > 0x7f)
        fail(at, "expected %s, not a character beyond ASCII; a name with one needs quotes", what);
    if (iscntrl((unsigned char)*r->next))
        fail(at, "expected %s, not the byte 0x%02x", what, *r->next);
    fail(at, "expected %s, not '%.*s'", what, length ? length : 1, r->next);
}

bool reader_list_ends(Reader *r, Position start)
{
    while (reader_accept(r, ";") || reader_accept(r, ","))
        ;
    if (reader_at_end(r))
        fail(start, "this '{' has no '}'");
    return reader_accept(r, "}");
}

void reader_refuse(Reader *r, const char *const *keywords)
{
    Position at = reader_here(r);
    for (; *keywords; keywords++)
        if (reader_keyword(r, *keywords))
            fail(at, "%s is not supported", *keywords);
}

void reader_count_item(Reader *r)
{
    if (++r->script->item_count > SCRIPT_MAX_ITEMS)
        fail(position_of(r), "more than the limit of %d names and statements", SCRIPT_MAX_ITEMS);
}

void reader_enter(Reader *r)
{
    if (++r->nesting > SCRIPT_MAX_NESTING)
        fail(reader_here(r), "nested deeper than the limit of %d", SCRIPT_MAX_NESTING);
}

void reader_leave(Reader *r)
{
    r->nesting--;
}
