#include "object/asm_texts.h"

#include <string.h>

enum { MOST_LISTED = 24 };

static Step *step_after(Arena *arena, Step *from, StepKind kind, const char *literal,
                        bool needs_gap)
{
    vec_each (step, &from->next)
        if (step->kind == kind && step->needs_gap == needs_gap && !strcmp(step->literal, literal))
            return step;
    Step *step = NEW(arena, Step);
    *step = (Step){kind, arena_string(arena, literal, strlen(literal)), .needs_gap = needs_gap};
    vec_push(arena, &from->next, step);
    return step;
}

static bool is_placeholder(const char *text)
{
    return text[0] == '%' && text[1] != '%';
}

const char *texts_take_literal(const char *text, char literal[MAX_WORD])
{
    int length = 0;
    text += *text == '%';
    do
        literal[length++] = lower_case(*text++);
    while (is_word_char(text[-1]) && is_word_char(*text) && length < MAX_WORD - 1);
    literal[length] = '\0';
    return text;
}

static void index_form(Assembler *as, const Form *form)
{
    const char *text = form->text + strspn(form->text, " \t");
    char literal[MAX_WORD] = "";
    if (is_word_char(*text))
        text = texts_take_literal(text, literal);
    void **root = map_place(&as->mnemonics, literal, strlen(literal));
    if (!*root)
        *root = arena_copy(as->arena, &(Step){.literal = ""}, sizeof(Step));
    Step *step = *root;
    Ending ending = {.form = form};
    for (int count = 0; *(text += strspn(text, " \t"));) {
        if (is_placeholder(text)) {
            if (count == MAX_WRITTEN)
                fail(form->position, "the text names more than %d operands", MAX_WRITTEN);
            int operand = ending.operands[count++] = text[1] - '0';
            StepKind kind = form->operands[operand].registers     ? STEP_REGISTER
                            : form->operands[operand].is_unit_set ? STEP_UNITS
                                                                  : STEP_EXPRESSION;
            step = step_after(as->arena, step, kind, "", false);
            text += 2;
        } else {
            text = texts_take_literal(text, literal);
            step = step_after(as->arena, step, STEP_LITERAL, literal,
                              is_word_char(*literal) && !is_placeholder(text));
        }
    }
    vec_push(as->arena, &step->endings, ending);
}

void asm_index_forms(Assembler *as)
{
    vec_each (form, &as->m->forms)
        if (!form->marks)
            index_form(as, form);
}

bool asm_is_in_some_text(Assembler *as, Span name)
{
    const char *call = arena_printf(as->arena, "%.*s(", name.length, name.chars);
    vec_each (form, &as->m->forms)
        if (strcasestr(form->text, call))
            return true;
    return false;
}

bool asm_is_destination(Assembler *as, Span word)
{
    char literal[MAX_WORD] = "";
    if (word.length)
        texts_take_literal(word.chars, literal);
    const Step *root = *literal ? map_get(&as->mnemonics, literal) : NULL;
    for (int i = 0; root && i < root->next.count; i++)
        if (!strcmp(root->next.at[i]->literal, "="))
            return true;
    return false;
}

bool texts_scan_literal(Scanner *s, const char *literal, bool needs_gap)
{
    scan_peek(s);
    const char *at = s->at;
    for (; *literal; literal++, at++)
        if (lower_case(*at) != *literal)
            return false;
    if (needs_gap && is_word_char(*at))
        return false;
    s->at = at;
    return true;
}

bool asm_scan_text(Scanner *s, const char *text)
{
    Scanner ahead = *s;
    char literal[MAX_WORD];
    while (*(text += strspn(text, " \t"))) {
        text = texts_take_literal(text, literal);
        if (!texts_scan_literal(&ahead, literal, is_word_char(*literal)))
            return false;
    }
    bool has_moved = ahead.at != s->at;
    *s = ahead;
    return has_moved;
}

const char *texts_expectation(Arena *arena, const Step *from)
{
    Text text = {.arena = arena};
    int count = from->next.count + (from->endings.count > 0);
    if (count > MOST_LISTED)
        return "an operation or operand that the machine has";
    for (int i = 0; i < count; i++) {
        const Step *step = i < from->next.count ? from->next.at[i] : NULL;
        text_printf(&text, "%s", !i ? "" : i == count - 1 ? " or " : ", ");
        if (step && step->kind == STEP_LITERAL)
            text_printf(&text, "'%s'", step->literal);
        else
            text_printf(&text, "%s",
                        !step                         ? "the end of the line"
                        : step->kind == STEP_REGISTER ? "a register"
                        : step->kind == STEP_UNITS    ? "a list of units"
                                                      : "an expression");
    }
    while (!from->endings.count)
        from = from->next.at[0];
    const Form *form = from->endings.at[0].form;
    text_printf(&text, " (as in `");
    for (const char *c = form->text; *c; c++) {
        if (is_placeholder(c))
            text_printf(&text, "%s", form->operands[*++c - '0'].name);
        else
            text_append(&text, c += *c == '%', 1);
    }
    text_printf(&text, "`)");
    return text.chars;
}
