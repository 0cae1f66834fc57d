/* A packet as the simulator runs it: decoded, checked and translated once, when first reached.
 *
 * Everything is computed in one array of values, indexed by slot: the machine's cells come first,
 * then constants and temporaries. The micro-operations compute results and access memory, but
 * change no cell; the pipeline then carries out the writes and jumps. Bits above a 32-bit value may
 * be set in its slot, and whoever reads it ignores them. */
#pragma once

#include <string.h>

#include "sim/counts.h"

typedef struct Sim Sim;
typedef struct MicroOp MicroOp;
typedef struct Packet Packet;
typedef struct Translation Translation;

/* Does one micro-operation, and then those that follow it in their array. */
typedef void Handler(MicroOp *op, uint64_t *values, Sim *sim);

enum { ACCESS_BASE, ACCESS_OFFSET, ACCESS_CONDITION }; /* the arguments of a load or store */

/* What `run` does, for the translator to host code. */
typedef enum {
    MICRO_OTHER,
    MICRO_OPERATION,
    MICRO_LOAD,
    MICRO_SIGNED_LOAD,
    MICRO_STORE,
    MICRO_CLOCK,
    MICRO_SYSTEM_CALL,
    MICRO_SKIP,
    MICRO_FETCH_BUS,
    MICRO_END,
} MicroKind;

struct MicroOp {
    Handler *run;
    int result; /* of a store: the data */
    int args[3];
    uint8_t kind;           /* a MicroKind */
    uint8_t op, type, from; /* of an operation, as for op_evaluate */
    uint8_t size;           /* of a load or store */
    /* A load or store: its instruction, and the addresses that are known to be good for it. */
    uint32_t address, good_start, good_span;
};

typedef enum { WRITE_PLAIN, WRITE_SET_BITS, WRITE_CLEAR_BITS } WriteKind;

typedef struct {
    int cell, value, condition; /* slots */
    int latency;
    uint64_t mask;
    WriteKind kind;
    bool is_conditional, is_loaded;
    uint8_t instruction; /* its index in the packet */
    int reg;
    uint32_t address;           /* of the instruction */
    const Form *holds_ports_of; /* if it is the instruction's last computed result; or NULL */
} Write;

typedef struct {
    int target, condition; /* slots */
    int delay_slots, penalty;
    int link; /* a register, or NO_REGISTER */
    bool is_direct;
    bool pushes, returns;
    bool interrupts; /* no instruction makes it */
    uint32_t address;
    int instruction;
} Jump;

/* The packet cannot issue more than `slack` cycles before the cell's last write lands. */
typedef struct {
    int cell, slack;
} Interlock;

/* What a packet holds so many cycles after issue. See Occupancy. */
typedef struct {
    int cycle, word;
    uint64_t uses;
} Reservation;

typedef Vec(Write) Writes;

/* So many cycles after issue, a cell is read; its value goes to a slot of its own. */
typedef struct {
    int cell, cycle, slot;
} Capture;

/* An instruction that reads an operand after it issues, on an exposed pipeline. It is computed in
 * the cycle of its last read, from what was captured. */
typedef struct {
    int condition; /* a slot of the packet */
    int last_read;
    Vec(Capture) captures;
    MicroOp *ops;
    Writes writes;
} LateReader;

typedef struct {
    int base, offset, condition; /* slots */
    int size;                    /* 0 for a prefetch */
    uint32_t address;            /* of the instruction */
    bool is_store;
    const Instruction *watcher; /* if it is a watched load */
} MemoryAccess;

struct Packet {
    MicroOp *ops;
    Writes writes; /* by ascending latency */
    Vec(LateReader) late_readers;
    Vec(Jump) jumps; /* in the order of their instructions */
    Vec(Interlock) interlocks;
    Vec(Reservation) reservations; /* only of resources that other packets can contend for */
    int duration;                  /* a slot: the cycles that it lasts, unless a jump lands */
    int extra_cycles;              /* see Form.cycles */
    IntVec implicit_reads;         /* the cells of fixed registers that it reads in these modes */
    IntVec distant_cells;          /* see Form.stalls_on */
    Vec(MemoryAccess) accesses;    /* only for stalls, an address-compare buffer or a debugger */
    bool needs_sequencer;          /* see sequencer.c */
    bool spans_beside_header;      /* lies in two fetch packets, one of which has a header */

    const Translation *translation; /* that it belongs to */
    uint32_t address, end;
    Packet *next, *last_target; /* what followed it before, to save a search; or NULL */
    int patience;               /* arrivals by a jump, until host code is looked for */
    uint64_t times, cycles;     /* stalls and penalties are among its cycles */
    uint64_t stalls[STALL_CAUSES];
    int function; /* index in the image, or -1 */
    bool starts_function;
    struct LoopBody *body; /* if it has started the loop buffer */
    Vec(Instruction) instructions;
    Vec(uint32_t) addresses;    /* of each instruction */
    uint64_t slots;             /* see ParsedPacket */
    Vec(struct Probe *) probes; /* see probes.h */
    int fixed_duration;         /* 0 if it depends on registers */
    uint64_t switched_bits;     /* on the fetch bus */
    uint32_t has_no_breakpoint; /* as of this Debug.generation */
};

/* fetch.c: traps if there is no valid packet at the address. */
Packet *packet_at(Sim *sim, uint32_t address);
/* Traps unless the jump may go to a packet that spans beside a header. */
void packet_check_target(Sim *sim, const Jump *jump, const Packet *target);
/* A packet that counts as being at the first address, of the instructions at the others. */
Packet *packet_of(Sim *sim, const uint32_t *addresses, int count);
/* What runs as an interrupt is taken. */
Packet *packet_of_entry(Sim *sim, const Form *entry);

/* translate.c: fills in `ops`, `writes`, `jumps` and `duration`. */
void packet_translate(Sim *sim, Packet *packet);

/* watches.c: these have ACCESS_CONDITION. A probe gives whether a load at its first argument, of
 * its second in bytes, can be made. A check's first argument is the number of a register. */
Handler handler_for_probe, handler_for_check;

/* form_counts.c: adds 1 to its result unless ACCESS_CONDITION holds. Its first argument is no slot,
 * but its instruction's index in the packet. */
Handler handler_for_skip;
/* Whether all of its effects depend on the same. */
bool form_has_one_condition(const Form *form);

/* How many bits of an argument count, by its operation's shape; 0 if there is no such argument. */
static inline __attribute__((always_inline)) int micro_argument_bits(const char *shape, int index,
                                                                     int from_bits)
{
    if (index + 2 >= (int)strlen(shape))
        return 0;
    char letter = shape[index + 2];
    return letter == 'w' ? 32 : letter == shape[2] ? from_bits : 64;
}

/* micro_ops.c */
Handler *handler_for_operation(Op op, Type type, Type from);
Handler *handler_for_load(int size, bool is_signed);
Handler *handler_for_store(int size);
Handler handler_for_clock, handler_for_system_call, handler_for_end;
