/* The forms' texts, merged into one tree for each mnemonic. Its edges are words, punctuation,
 * "a register" and "an expression". */
#pragma once

#include "object/assembler.h"

enum { MAX_WORD = 64, MAX_WRITTEN = 2 * MAX_OPERANDS };

typedef enum { STEP_LITERAL, STEP_REGISTER, STEP_EXPRESSION, STEP_UNITS } StepKind;

typedef struct {
    const Form *form;
    int operands[MAX_WRITTEN]; /* in the order of the text */
} Ending;

typedef struct Step {
    StepKind kind;
    const char *literal; /* in lower case */
    bool needs_gap;      /* the literal is a word, and no operand is attached to it */
    Vec(struct Step *) next;
    Vec(Ending) endings;
} Step;

/* Copies a word or one other character in lower case, and returns what follows it. */
const char *texts_take_literal(const char *text, char literal[MAX_WORD]);
bool texts_scan_literal(Scanner *s, const char *literal, bool needs_gap);
/* What could have come after the step, and a form that goes on that way. */
const char *texts_expectation(Arena *arena, const Step *from);
