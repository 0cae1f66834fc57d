/* The slow way through a packet, a cycle at a time. The pipeline's own loop knows nothing of modes,
 * interrupts, the loop buffer or a debugger; it hands over while one of them may matter. */
#include "machine/loop_buffer.h"
#include "sim/state.h"

enum { FOREVER = INT32_MAX }; /* a wait this long ends only with an interrupt or a jump */
/* No other packet takes longer, with its stalls, its wait and a penalty. */
enum { LONGEST_PACKET = 3 * MAX_LATENCY };

static bool unsettles(const Machine *m, const Writes *writes)
{
    vec_each (write, writes)
        if (write.reg == m->interrupts.flags || machine_file_of(m, write.reg)->is_mode)
            return true;
    return false;
}

bool sequencer_is_needed(const Machine *m, const Packet *packet)
{
    vec_each (instruction, &packet->instructions)
        if (buffer_starts(instruction.form))
            return true;
    vec_each (reader, &packet->late_readers)
        if (unsettles(m, &reader.writes))
            return true;
    return unsettles(m, &packet->writes) || !packet->fixed_duration ||
           packet->fixed_duration > MAX_LATENCY;
}

static void unsettle(Sim *sim)
{
    /* Without an exposed pipeline the writes are already done. */
    sim->unsettled_until = sim->cycle + (sim->m->is_exposed ? MAX_LATENCY : 0);
    sim->has_settled = false;
    sim->sequencer_from = 0;
    sim->surprises++;
}

void sequencer_issue(Sim *sim, Packet *packet)
{
    if (rarely(sim->idle))
        idle_follow(sim, packet);
    pipeline_issue(sim, packet);
    if (packet->needs_sequencer &&
        (packet->late_readers.count || unsettles(sim->m, &packet->writes)))
        unsettle(sim);
}

/* How many cycles of a wait can pass with nothing to see. */
static uint64_t quiet_cycles(const Sim *sim, uint64_t waited, uint64_t duration)
{
    if (waited < MAX_LATENCY)
        return 1;
    uint64_t until = sim->interrupts.next_raise < sim->options->max_cycles
                         ? sim->interrupts.next_raise
                         : sim->options->max_cycles;
    uint64_t cycles = until - sim_now(sim);
    return duration < FOREVER && duration - waited < cycles ? duration - waited : cycles;
}

/* An interrupt cuts the wait short, and returns to the packet after it. */
static Packet *wait_out(Sim *sim, Packet *packet)
{
    uint64_t duration = (uint32_t)sim->values.at[packet->duration], waited = 0;
    for (;;) {
        uint64_t cycles = quiet_cycles(sim, waited, duration);
        Packet *target = pipeline_pass(sim, packet, cycles, packet->end);
        if (target)
            return target;
        waited += cycles;
        modes_follow(sim);
        if ((waited >= duration && duration < FOREVER) || interrupts_ready(sim))
            return packet_at(sim, packet->end);
        if (sim_now(sim) >= sim->options->max_cycles)
            sim_run_out_of_cycles(sim);
        if (duration >= FOREVER && waited >= MAX_LATENCY && !interrupts_may_come(sim))
            sim_trap(sim, packet->address, "waits for an interrupt, and none will come%s%s",
                     interrupts_pending_note(sim), sim->devices ? "" : "; see --raise");
    }
}

static Packet *enter_handler(Sim *sim, const Packet *entry, Packet *packet)
{
    if (sim->debug)
        debug_note_interrupt(sim->debug, packet);
    vec_each (write, &entry->writes)
        if (machine_file_of(sim->m, write.reg)->is_mode)
            unsettle(sim);
    return interrupts_take(sim, entry, packet);
}

static Packet *step(Sim *sim, Packet *packet)
{
    const Packet *entry = interrupts_ready(sim);
    if (entry)
        return enter_handler(sim, entry, packet);
    if (interrupts_want_invisible(sim))
        interrupts_take_invisible(sim);
    if (sim->debug)
        debug_before(sim->debug, packet, packet->address);
    modes_follow(sim);
    if (packet->translation != sim->translation)
        packet = packet_at(sim, packet->address);
    vec_each (instruction, &packet->instructions)
        if (buffer_starts(instruction.form))
            return loop_buffer_start(sim, packet);
    sequencer_issue(sim, packet);
    return wait_out(sim, packet);
}

static void plan_ahead(Sim *sim)
{
    modes_follow(sim);
    bool is_busy = interrupts_raise(sim) || !sim->has_settled || sim->debug;
    uint64_t next_raise = sim->interrupts.next_raise;
    sim->sequencer_from = is_busy || next_raise < LONGEST_PACKET ? 0 : next_raise - LONGEST_PACKET;
    if (rarely(sim->idle) && idle_next_look(sim) < sim->sequencer_from)
        sim->sequencer_from = idle_next_look(sim);
}

Packet *sequencer_step(Sim *sim, Packet *packet)
{
    Packet *next = sim->buffer.is_active ? loop_buffer_step(sim, packet) : step(sim, packet);
    if (!sim->buffer.is_active || sim->buffer.repeats)
        plan_ahead(sim);
    if (sim->buffer.is_active)
        return next;
    return next->translation == sim->translation ? next : packet_at(sim, next->address);
}
