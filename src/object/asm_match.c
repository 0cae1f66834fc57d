/* Finds the form that a line of text means.
 *
 * Walking the tree of the mnemonic's texts reads each operand once, and leaves few forms whose
 * operands must be checked. Of those that fit, the first in the description wins.
 *
 * If that finds nothing, the line is read loosely: its unit may be left out in whole or in part,
 * and the description's respellings apply. That gives a list of choices, for asm_units.c to pick
 * from.
 *
 * With prefixes, another instruction may follow on the line, and every form that fits is kept, so
 * that layout can move on to a longer one. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "object/asm_fit.h"
#include "object/asm_texts.h"
#include "object/assembler.h"

static const Guard *scan_guard(const Machine *m, Scanner *s)
{
    for (int i = 0; i < m->guards.count; i++)
        if (asm_scan_text(s, m->guards.at[i].text))
            return &m->guards.at[i];
    return NULL;
}

/* Where a register may stand, a register's name is never taken for a symbol. */
static bool expects_register(const Step *from)
{
    vec_each (step, &from->next)
        if (step->kind == STEP_REGISTER)
            return true;
    return false;
}

static bool starts_with_register(const Machine *m, Scanner s)
{
    while (scan_accept(&s, "+") || scan_accept(&s, "-"))
        continue;
    return scan_register(m, &s) != NO_REGISTER && !is_name_char(*s.at);
}

/* A form whose text holds a number, such as `nop 4`, takes any expression of that value. */
static bool scan_equal_number(Assembler *as, Scanner *s, const char *literal)
{
    if (literal[strspn(literal, "0123456789")])
        return false;
    const Expr *expr = asm_scan_expression(as, s);
    return expr && expr->kind == EXPR_CONSTANT && expr->constant == strtoll(literal, NULL, 10);
}

static bool ends_instruction(const Machine *m, Scanner *s)
{
    if (scan_at_end(s) || !asm_has_brackets(m))
        return scan_at_end(s);
    return *s->at == ']' || (is_word_char(*s->at) && strchr(" \t/", s->at[-1]));
}

static void walk(Match *match, const Step *from, Scanner at, int count)
{
    const Machine *m = match->as->m;
    if (from->endings.count ? ends_instruction(m, &at) : scan_at_end(&at))
        for (int i = 0; i < from->endings.count; i++)
            fit_try_form(match, &from->endings.at[i], count, at);
    if (!match->farthest_step || at.at > match->farthest.at) {
        match->farthest_step = from;
        match->farthest = at;
    }
    char first = lower_case(scan_peek(&at));
    vec_each (step, &from->next) {
        if (step->kind == STEP_LITERAL && *step->literal != first && *step->literal > '9')
            continue;
        Scanner s = at;
        if (step->kind == STEP_LITERAL) {
            if (texts_scan_literal(&s, step->literal, step->needs_gap))
                walk(match, step, s, count);
            s = at;
            if (*step->literal == '+' && *s.at == '-' && asm_has_brackets(m)) /* a signed offset */
                walk(match, step, s, count);
            if ((match->choices || s.has_braces) && scan_equal_number(match->as, &s, step->literal))
                walk(match, step, s, count);
            continue;
        }
        Written slot = {.reg = NO_REGISTER, .position = scan_position(&s)};
        match->as->has_named_register = false;
        if (step->kind == STEP_EXPRESSION && s.has_braces)
            for (slot.hashes = *from->literal == '#'; slot.hashes < 2 && scan_accept(&s, "#");)
                slot.hashes++;
        if (step->kind == STEP_EXPRESSION && asm_has_brackets(m) && (*s.at == '<' || *s.at == '>'))
            slot.size = *s.at++;
        if (step->kind == STEP_REGISTER)
            slot.reg = scan_register(m, &s);
        else if (step->kind == STEP_UNITS)
            slot.expr = asm_scan_units(match->as, &s);
        else if (!expects_register(from) || !starts_with_register(m, s))
            slot.expr = asm_scan_expression(match->as, &s);
        slot.names_register = match->as->has_named_register;
        if (slot.reg != NO_REGISTER || slot.expr) {
            match->slots[count] = slot;
            walk(match, step, s, count + 1);
        }
    }
}

/* The step whose successors are the mnemonic's units, or NULL. */
static const Step *unit_step(const Step *root)
{
    for (int i = 0; root && i < root->next.count; i++)
        if (!strcmp(root->next.at[i]->literal, "."))
            return root->next.at[i];
    return NULL;
}

static bool names_unit(const Step *step)
{
    const Step *last = step;
    while (!last->endings.count)
        last = last->next.at[0];
    return step->needs_gap && last->endings.at[0].form->unit >= 0;
}

/* False if the mnemonic has no such unit. An empty `unit` stands for any. */
static bool walk_units(Match *match, const char *mnemonic, Span unit, Scanner operands)
{
    const Step *root = map_get(&match->as->mnemonics, mnemonic), *units = unit_step(root);
    bool has_unit = false;
    match->choices->settled = match->choices->statements.count;
    for (int i = 0; units && i < units->next.count; i++) {
        const Step *step = units->next.at[i];
        if (names_unit(step) && asm_unit_matches(unit, step->literal)) {
            walk(match, step, operands, 0);
            has_unit = true;
        }
    }
    if (root && !unit.length)
        walk(match, root, operands, 0);
    return has_unit;
}

/* What goes wrong with a respelling is not the writer's to hear of, so `match` is a copy. */
static void walk_respellings(Match match, bool by_dialect, const char *mnemonic, Span unit,
                             Scanner operands)
{
    RespelledVec all = asm_respell(match.as, by_dialect, mnemonic, operands);
    vec_each (respelled, &all)
        walk_units(&match, respelled.mnemonic, unit, respelled.operands);
}

static bool walk_spellings(Match *match, const char *mnemonic, Span unit, Scanner operands)
{
    if (match->as->dialect != &gnu_dialect)
        walk_respellings(*match, true, mnemonic, unit, operands);
    bool has_unit = walk_units(match, mnemonic, unit, operands);
    walk_respellings(*match, false, mnemonic, unit, operands);
    return has_unit;
}

/* A dialect may take a constant for its low part, as its own assembler does, with a warning. */
static void warn_if_cut(const Statement *statement, const char *mnemonic)
{
    const Form *form = statement->instruction.form;
    for (int i = 0; i < form->operand_count; i++) {
        const Operand *field = &form->operands[i];
        int64_t value = statement->instruction.operands[i];
        if (field->is_part && field->scale == 1 && strcasecmp(form->name, mnemonic) != 0 &&
            value != sign_extend((uint64_t)value, field->width) && value >> field->width)
            report(statement->position, "warning", "only the low %d bits of %" PRId64 " are taken",
                   field->width, value);
    }
}

/* Fails, unless there is no such mnemonic. */
static bool match_loosely(Match *match, const char *mnemonic, Scanner s)
{
    Assembler *as = match->as;
    Choices choices = {0};
    match->choices = &choices;
    as->refuses_registers = true;
    Scanner operands = s;
    Position unit_at = scan_position(&operands);
    Span unit = {0};
    if (*operands.at == '.' && is_word_char(operands.at[1])) {
        operands.at++;
        unit = scan_word(&operands);
    }
    bool has_unit = walk_spellings(match, mnemonic, unit, operands);
    /* What looks like a unit may be a label, as in `b .L2`. */
    if (unit.length && !has_unit && !choices.statements.count)
        walk_spellings(match, mnemonic, (Span){0}, s);
    as->refuses_registers = false;
    match->choices = NULL;

    if (choices.statements.count) {
        *match->best = choices.statements.at[0];
        match->best->choices = choices.statements.at;
        match->best->choice_count = choices.statements.count;
        warn_if_cut(match->best, mnemonic);
        asm_skip_line(as);
        return true;
    }
    if (!match->farthest_step)
        return false;
    if (unit.length && !has_unit)
        fail(unit_at, "'%s' has no form for the unit .%.*s", mnemonic, min_int(unit.length, 40),
             unit.chars);
    fit_explain(match);
}

bool asm_match(Assembler *as, Statement *statement, bool may_fail)
{
    Scanner s = as->scanner;
    *statement = (Statement){.position = scan_position(&s)};
    const Match blank = {.as = as, .best = statement, .guard = scan_guard(as->m, &s)};
    Match match = blank;

    Scanner operands = s;
    char mnemonic[MAX_WORD] = "";
    if (is_word_char(scan_peek(&operands)))
        operands.at = texts_take_literal(operands.at, mnemonic);
    const Step *root = *mnemonic ? map_get(&as->mnemonics, mnemonic) : NULL;
    const Step *nameless = map_get(&as->mnemonics, ""); /* texts that start with no word */
    if (root && as->dialect == &gnu_dialect)
        walk(&match, root, operands, 0);
    if (nameless && (!root || s.has_braces))
        walk(&match, nameless, s, 0);
    if (match.sizes.statements.count)
        fit_pick_size(&match);
    if (statement->instruction.form) {
        as->scanner = match.end;
        return true;
    }
    if (!may_fail)
        return false;
    Match loose = blank;
    if (*mnemonic && !s.has_braces && !asm_has_brackets(as->m) &&
        match_loosely(&loose, mnemonic, operands))
        return true;
    if (match.farthest_step && (!s.has_braces || match.farthest_step != nameless))
        fit_explain(&match);
    if (*mnemonic)
        fail(scan_position(&s), "%s has no instruction '%s'", as->m->name, mnemonic);
    if (!match.guard && as->m->guards.count && !asm_has_brackets(as->m))
        scan_fail_expected(
            &s, arena_printf(as->arena, "an instruction, or a guard that %s has", as->m->name));
    scan_fail_expected(&s, "an instruction");
}
