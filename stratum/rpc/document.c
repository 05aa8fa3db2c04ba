/* jansson reads a string byte by byte, and a block template is ten megabytes of hex strings. So it
 * is given an outline with those strings emptied, and they are copied into its tree afterwards. */
#include "stratum/rpc/document.h"

#include <string.h>

#include "util/buffer.h"
#include "util/memory.h"

enum { LONG_STRING = 64 };

struct span {
    const char *start;
    size_t size;
};

struct outline {
    struct buffer text;
    struct buffer spans; /* for each string value in order: what was taken out, often nothing */
};

/* Printable ASCII with no escape means the same inside quotes and out of them. */
static bool is_literal(struct span span)
{
    enum { STRIDE = 32 }; /* a fixed count, for the compiler to make vectors of */
    unsigned char odd = 0;
    for (size_t at = 0; at < span.size; at += STRIDE) {
        const char *run = span.start + (at + STRIDE <= span.size ? at : span.size - STRIDE);
        for (int i = 0; i < STRIDE; i++)
            odd |= ((unsigned char)(run[i] - ' ') > '~' - ' ') | (run[i] == '\\');
    }
    return !odd;
}

/* NULL if the string that starts after a quote at `start` never ends. */
static const char *closing_quote(const char *start, const char *end)
{
    for (const char *at = start; (at = memchr(at, '"', end - at)); at++) {
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at;
    }
    return NULL;
}

static bool colon_follows(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    return at < end && *at == ':';
}

/* Checks only the limits: syntax is left to jansson. */
static bool make_outline(const char *text, const char *end, struct outline *outline,
                         struct error *error)
{
    long depth = 0, parts = 0;
    const char *copied = text;
    for (const char *at = text; at < end; at++) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        parts += *at == ',' || *at == '[' || *at == '{' || *at == '"';
        if (depth > NESTING_MAX)
            return fail(error, "it is nested more than %d deep", NESTING_MAX);
        if (parts > PARTS_MAX)
            return fail(error, "it has more than %d parts", PARTS_MAX);
        if (*at != '"')
            continue;

        struct span span = {.start = at + 1};
        at = closing_quote(span.start, end);
        if (!at)
            break;
        if (colon_follows(at + 1, end))
            continue;
        span.size = at - span.start;
        if (span.size >= LONG_STRING && is_literal(span)) {
            buffer_append(&outline->text, copied, span.start - copied);
            copied = at;
        } else {
            span.size = 0;
        }
        buffer_append(&outline->spans, &span, sizeof span);
    }
    buffer_append(&outline->text, copied, end - copied);
    return true;
}

/* With duplicate keys refused, jansson's tree is in the order of the text. */
static void refill(json_t *value, const struct span **next) // NOLINT(misc-no-recursion)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        refill(json_array_get(value, i), next);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        refill(json_object_iter_value(at), next);
    if (!json_is_string(value))
        return;
    struct span span = *(*next)++;
    if (span.size > 0 && json_string_setn_nocheck(value, span.start, span.size) != 0)
        must(NULL);
}

json_t *document_parse(const char *text, size_t size, struct error *error)
{
    if (size == 0) {
        fail(error, "it is empty");
        return NULL;
    }
    struct outline outline = {0};
    json_t *document = NULL;
    if (make_outline(text, text + size, &outline, error)) {
        document = json_loadb(outline.text.data, outline.text.size, JSON_REJECT_DUPLICATES, NULL);
        if (!document)
            fail(error, "it is not well-formed JSON");
        else if (outline.spans.size > 0)
            refill(document, &(const struct span *){(const struct span *)outline.spans.data});
    }
    buffer_free(&outline.text);
    buffer_free(&outline.spans);
    return document;
}
