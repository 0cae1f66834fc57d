#include "object/asm_fit.h"

#include <inttypes.h>
#include <string.h>

#include "object/words.h"

static bool is_deferred(const Operand *operand, const Written *slot)
{
    return slot->expr &&
           (slot->expr->kind != EXPR_CONSTANT || operand->is_relative || operand->is_pooled);
}

static bool slot_fits(const Machine *m, Instruction *instruction, int index, const Written *slot)
{
    const Operand *operand = &instruction->form->operands[index];
    if (operand->registers) {
        instruction->operands[index] = slot->reg;
        return operand_fits(operand, slot->reg);
    }
    bool must_extend = slot->hashes == 2 || operand->is_always_extended;
    /* Taking the excess away must not wrap. */
    if (operand->excess && (is_deferred(operand, slot) ||
                            (uint32_t)slot->expr->constant - ((uint32_t)operand->is_signed << 31) <
                                (uint32_t)operand->excess))
        return false;
    if (is_deferred(operand, slot)) {
        /* Layout extends the targets that turn out to be far. */
        instruction->is_extended |=
            operand->is_extendable && (must_extend || !operand->is_relative);
        return operand->is_extendable || !must_extend;
    }
    int64_t value = (int64_t)((uint64_t)slot->expr->constant - (uint64_t)operand->excess);
    if (!must_extend && immediate_set(m, instruction, index, value, 0))
        return true;
    instruction->is_extended = true;
    instruction->operands[index] = operand->is_signed ? (int64_t)(int32_t)value : (uint32_t)value;
    return operand->is_extendable && datum_fits(value, 4);
}

/* Fills in the operands. If some do not fit, notes how near the form came. */
static bool operands_fit(Match *match, const Ending *ending, int count, Instruction *instruction)
{
    const Form *form = ending->form;
    int score = 1, misfit = -1;
    unsigned seen = 0;
    for (int i = 0; i < count; i++) {
        int index = ending->operands[i];
        int64_t earlier = instruction->operands[index];
        bool fits = slot_fits(match->as->m, instruction, index, &match->slots[i]) &&
                    (!(seen >> index & 1) || earlier == instruction->operands[index]);
        seen |= 1U << index;
        score += fits;
        if (!fits && misfit < 0)
            misfit = i;
    }
    /* Of a short and a long form, the limits of the long one are those to tell of. */
    if (misfit >= 0 && score + asm_has_brackets(match->as->m) > match->misfit_score) {
        match->misfit = &form->operands[ending->operands[misfit]];
        match->misfit_slot = match->slots[misfit];
        match->misfit_score = score;
    }
    return misfit < 0;
}

static bool use_same_resources(const Form *a, const Form *b)
{
    return a->uses.count == b->uses.count &&
           (!a->uses.count ||
            !memcmp(a->uses.at, b->uses.at, sizeof *a->uses.at * (size_t)a->uses.count));
}

static void add_choice(Arena *arena, Choices *choices, Statement statement, int doubts)
{
    if (choices->statements.count && doubts > choices->doubts)
        return;
    if (doubts < choices->doubts)
        choices->statements.count = choices->settled = 0;
    choices->doubts = doubts;
    const Form *form = statement.instruction.form;
    vec_each (other, &choices->statements) {
        if (!use_same_resources(other.instruction.form, form))
            continue;
        if (other_index >= choices->settled && form->id < other.instruction.form->id)
            choices->statements.at[other_index] = statement;
        return;
    }
    vec_push(arena, &choices->statements, statement);
}

/* The reading that takes the most text wins. */
static void add_size(Match *match, Statement statement, int count, Scanner end)
{
    Choices *sizes = &match->sizes;
    if (sizes->statements.count && end.at < match->end.at)
        return;
    if (sizes->statements.count && end.at > match->end.at) {
        sizes->statements.count = 0;
        match->size = '\0';
    }
    match->end = end;
    for (int i = 0; i < count; i++)
        if (match->slots[i].size)
            match->size = match->slots[i].size;
    vec_push(match->as->arena, &sizes->statements, statement);
    Statement *at = sizes->statements.at;
    int place = sizes->statements.count - 1;
    for (; place && at[place - 1].instruction.form->id > statement.instruction.form->id; place--)
        at[place] = at[place - 1];
    at[place] = statement;
}

void fit_pick_size(Match *match)
{
    const Statement *at = match->sizes.statements.at;
    int count = match->sizes.statements.count, first = 0;
    for (int i = 0; match->size == '>' && i < count; i++)
        if (at[i].instruction.form->words > at[first].instruction.form->words)
            first = i;
    *match->best = at[first];
    match->best->choices = at + first;
    match->best->choice_count = match->size ? 1 : count;
}

void fit_try_form(Match *match, const Ending *ending, int count, Scanner end)
{
    const Form *form = ending->form;
    Instruction instruction = {.form = form, .guard = match->guard};
    for (int i = 0; i < form->operand_count; i++)
        if (form->operands[i].registers)
            instruction.operands[i] = form->operands[i].registers->registers.at[0];
    if (!operands_fit(match, ending, count, &instruction))
        return;
    if (match->guard && form->guard_at < 0) {
        match->unguarded = form;
        return;
    }
    const Expr **deferred = NULL;
    int doubts = instruction.is_extended;
    bool is_short = false;
    for (int i = 0; i < count; i++) {
        const Operand *operand = &form->operands[ending->operands[i]];
        is_short |= operand->is_relative && match->slots[i].hashes == 1;
        if (!is_deferred(operand, &match->slots[i]))
            continue;
        if (!deferred)
            deferred = NEW_ARRAY(match->as->arena, const Expr *, form->operand_count);
        deferred[ending->operands[i]] = match->slots[i].expr;
        doubts += 2 * (!operand->relocation && !operand->is_relative && !operand->is_extendable);
        doubts += 2 * match->slots[i].names_register;
    }
    if (match->choices) {
        add_choice(match->as->arena, match->choices,
                   (Statement){instruction, deferred, .position = match->best->position}, doubts);
        return;
    }
    if (asm_has_brackets(match->as->m)) {
        add_size(match, (Statement){instruction, deferred, .position = match->best->position},
                 count, end);
        return;
    }
    const Form *best = match->best->instruction.form;
    if (!best || doubts < match->best_doubts ||
        (doubts == match->best_doubts && form->id < best->id)) {
        match->best->instruction = instruction;
        match->best->deferred = deferred;
        match->best->is_short = is_short;
        match->best_doubts = doubts;
        match->end = end;
    }
}

_Noreturn void fit_explain(Match *match)
{
    const Machine *m = match->as->m;
    Arena *arena = match->as->arena;
    const Written *slot = &match->misfit_slot;
    if (match->unguarded)
        fail(match->best->position, "'%s' cannot have a guard", match->unguarded->name);
    if (match->misfit && slot->hashes == 2 && !match->misfit->is_extendable)
        fail(slot->position, "this operand cannot be extended");
    if (match->misfit && match->misfit->excess)
        fail(slot->position, "this spelling takes a constant, from %s",
             immediate_range(arena, match->misfit));
    if (match->misfit && slot->expr && match->misfit->is_extendable)
        fail(slot->position, "%" PRId64 " does not fit in 32 bits", slot->expr->constant);
    if (match->misfit && slot->expr)
        fail(slot->position, "%" PRId64 " does not fit: this operand takes %s",
             slot->expr->constant, immediate_range(arena, match->misfit));
    if (match->misfit) {
        const IntVec *allowed = &match->misfit->registers->registers;
        fail(slot->position, "%s cannot be used here: this operand takes %s to %s",
             m->registers.at[slot->reg].name, m->registers.at[allowed->at[0]].name,
             m->registers.at[vec_last(allowed)].name);
    }
    scan_fail_expected(&match->farthest, texts_expectation(arena, match->farthest_step));
}
