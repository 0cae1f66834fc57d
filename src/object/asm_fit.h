/* Fits the operands of a line to the forms whose text it matched, and keeps the best of them. */
#pragma once

#include "object/asm_texts.h"

/* An operand as written. */
typedef struct {
    int reg;
    const Expr *expr;
    Position position;
    bool names_register; /* the expression does, so it is better read in any other way */
    int hashes;          /* the #s before it; two ask for an extender */
    char size;           /* with prefixes: '<' asks for the shortest form, '>' for the longest */
} Written;

/* The readings of a line that have the fewest doubts; one for each set of resources. */
typedef struct {
    Vec(Statement) statements;
    int doubts;
    int settled; /* how many came from earlier spellings, which are preferred */
} Choices;

typedef struct {
    Assembler *as;
    const Guard *guard;
    Choices *choices; /* NULL unless the line is read loosely */
    Choices sizes;    /* with prefixes: the forms that fit, in the description's order */
    char size;        /* what the operands of those ask for */
    Written slots[MAX_WRITTEN];
    /* The best form that fits. An extender is one doubt, and a symbol in a field that no
     * relocation can fill is two. */
    Statement *best;
    int best_doubts;
    Scanner end;
    /* For the message if none fits: the form that came nearest, or else how far the text matched.
     */
    const Operand *misfit;
    Written misfit_slot;
    int misfit_score;
    const Form *unguarded;
    const Step *farthest_step;
    Scanner farthest;
} Match;

/* The first `count` slots are filled, and the text ends at `end`. */
void fit_try_form(Match *match, const Ending *ending, int count, Scanner end);
/* With prefixes: sets the best of the forms that fit, by the size that the operands ask for. */
void fit_pick_size(Match *match);
/* Fails with the reason that no form fits. */
_Noreturn void fit_explain(Match *match);
