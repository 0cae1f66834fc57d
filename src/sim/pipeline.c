/* Issues packets and keeps time: stalls, and writes and jumps in flight.
 *
 * On an exposed pipeline a write waits in a ring until its cycle. On an interlocked one no program
 * can tell when a write lands, so it is done at once, and only its cycle is kept, for the stalls.
 */
#include <inttypes.h>

#include "base/bits.h"
#include "sim/native/native.h"
#include "sim/native/step.h"
#include "sim/probes.h"

static Occupancy *occupancy(Sim *sim, const Reservation *reservation, uint64_t issue)
{
    uint64_t cycle = issue + (uint64_t)reservation->cycle;
    Occupancy *entry = &sim->occupancy[reservation->word][cycle % RING_CYCLES];
    if (entry->cycle != cycle)
        *entry = (Occupancy){cycle, 0};
    return entry;
}

static uint64_t overfull(Sim *sim, const Reservation *reservation, uint64_t issue)
{
    return (sim->unoccupied[reservation->word] + occupancy(sim, reservation, issue)->uses +
            reservation->uses) &
           OVERFULL;
}

/* The first of the packet's reservations that cannot be had if it issues then, or NULL. */
static const Reservation *refused_reservation(Sim *sim, const Packet *packet, uint64_t issue)
{
    for (int i = 0; i < packet->reservations.count; i++) {
        const Reservation *reservation = &packet->reservations.at[i];
        if (overfull(sim, reservation, issue))
            return reservation;
    }
    return NULL;
}

static const Resource *overfull_resource(Sim *sim, const Reservation *refused, uint64_t issue)
{
    int byte = __builtin_ctzll(overfull(sim, refused, issue)) / 8;
    return &sim->m->resources.at[refused->word * RESOURCES_PER_WORD + byte];
}

/* An instruction whose guard fails takes its unit and what carries its operands, but not the ports
 * for its result. This adds `change` to the uses of those, from so many cycles after issue. */
static void count_ports(Sim *sim, const Form *form, uint64_t issue, int first_cycle, int64_t change)
{
    vec_each (use, &form->uses) {
        const Resource *resource = &sim->m->resources.at[use.resource];
        Reservation place = {.cycle = use.cycle, .word = use.resource / RESOURCES_PER_WORD};
        if (use.cycle >= first_cycle && !resource->is_unit && !resource->carries &&
            sim->contended >> use.resource & 1)
            occupancy(sim, &place, issue)->uses += (uint64_t)change
                                                   << 8 * (use.resource % RESOURCES_PER_WORD);
    }
}

static void count_ports_of_withheld(Sim *sim, int64_t change)
{
    for (uint64_t cycle = sim->cycle + 1; cycle <= sim->cycle + MAX_LATENCY; cycle++)
        vec_each (flight, &sim->writes[cycle % RING_CYCLES])
            if (flight.is_withheld && flight.write->holds_ports_of)
                count_ports(sim, flight.write->holds_ports_of,
                            cycle - (uint64_t)flight.write->latency, 1, change);
}

static void count_idle_ports(Sim *sim, const Packet *packet, int64_t change)
{
    count_ports_of_withheld(sim, change);
    vec_each (instruction, &packet->instructions) {
        const Guard *guard = instruction.guard;
        if (guard && (sim_register(sim, guard->reg) == 0) != guard->when_zero)
            count_ports(sim, instruction.form, sim->cycle, 0, change);
    }
}

/* Guards are looked at only now, when the packet seems not to fit. */
static __attribute__((noinline)) void trap_unless_idle(Sim *sim, const Packet *packet)
{
    sim->surprises++;
    count_idle_ports(sim, packet, -1);
    const Reservation *refused = refused_reservation(sim, packet, sim->cycle);
    if (refused)
        sim_trap(sim, packet->address,
                 "resource conflict: an earlier packet holds %s in cycle %" PRIu64,
                 overfull_resource(sim, refused, sim->cycle)->name,
                 sim_now(sim) + (uint64_t)refused->cycle);
    count_idle_ports(sim, packet, 1);
}

static inline void take_resources(Sim *sim, Packet *packet)
{
    while (refused_reservation(sim, packet, sim->cycle)) {
        if (sim->m->is_exposed) {
            trap_unless_idle(sim, packet);
            break;
        }
        sim->cycle++;
        packet->stalls[STALL_UNIT]++;
    }
    vec_each (reservation, &packet->reservations)
        occupancy(sim, &reservation, sim->cycle)->uses += reservation.uses;
}

static void wait_for_registers(Sim *sim, Packet *packet)
{
    int64_t issue = (int64_t)sim->cycle;
    for (int i = 0; i < packet->interlocks.count; i++) {
        Interlock interlock = packet->interlocks.at[i];
        int64_t earliest = (int64_t)sim->landing[interlock.cell] - interlock.slack;
        issue = earliest > issue ? earliest : issue;
    }
    packet->stalls[STALL_OPERAND] += (uint64_t)issue - sim->cycle;
    sim->cycle = (uint64_t)issue;
}

static _Noreturn void trap_collision(Sim *sim, uint32_t address, int reg, uint64_t cycle)
{
    sim_trap(sim, address, "two writes land on %s in cycle %" PRIu64,
             sim->m->registers.at[reg].name, cycle + sim->frozen_cycles);
}

static void land_sticky_write(Sim *sim, const Write *write, uint64_t value, uint64_t cycle)
{
    uint64_t *cell = &sim->values.at[write->cell], *landing = &sim->landing[write->cell];
    BitsSet *set = &sim->bits_set[write->cell];
    if (set->cycle != cycle)
        *set = (BitsSet){cycle, 0};
    if (write->kind == WRITE_SET_BITS)
        set->bits |= value;
    *cell = (*cell & ~value) | set->bits;
    *landing = cycle > *landing ? cycle : *landing;
}

static inline void land_write(Sim *sim, uint64_t *cells, const Write *write, uint64_t value,
                              uint64_t cycle)
{
    uint64_t *landing = &sim->landing[write->cell];
    if (rarely(write->kind != WRITE_PLAIN)) {
        land_sticky_write(sim, write, value, cycle);
        return;
    }
    if (rarely(*landing == cycle))
        trap_collision(sim, write->address, write->reg, cycle);
    cells[write->cell] = value;
    *landing = cycle;
}

/* Lands the writes that are due in the next `cycles` cycles. */
static inline void land_writes(Sim *sim, uint64_t cycles)
{
    uint64_t *cells = sim->values.at;
    uint64_t last = sim->cycle + (cycles < MAX_LATENCY ? cycles : MAX_LATENCY);
    for (uint64_t cycle = sim->cycle + 1; cycle <= last; cycle++) {
        WritesInFlight *due = &sim->writes[cycle % RING_CYCLES];
        const WriteInFlight *flights = due->at;
        for (int i = 0, count = due->count; i < count; i++) {
            const Write *write = flights[i].write;
            if (!write->is_loaded)
                sim->computed[write->cell] = cycle;
            if (!flights[i].is_withheld)
                land_write(sim, cells, write, flights[i].value, cycle);
        }
        due->count = 0;
        if (rarely(sim->reads.count))
            late_reads_continue(sim, cycle);
    }
}

static inline void start_writes(Sim *sim, const Packet *packet, bool is_exposed)
{
    uint64_t *values = sim->values.at, issue = sim->cycle;
    const Write *writes = packet->writes.at;
    for (int i = 0, count = packet->writes.count; i < count; i++) {
        WriteInFlight flight = write_in_flight(&writes[i], values);
        uint64_t cycle = issue + (uint64_t)writes[i].latency;
        if (is_exposed)
            vec_push(sim->arena, &sim->writes[cycle % RING_CYCLES], flight);
        else if (!flight.is_withheld)
            land_write(sim, values, &writes[i], flight.value, cycle);
    }
}

static __attribute__((noinline)) void start_probed_writes(Sim *sim, const Packet *packet)
{
    probes_test(sim, packet, false);
    start_writes(sim, packet, sim->m->is_exposed);
    probes_test(sim, packet, true);
}

static void start_jump(Sim *sim, const Jump *jump)
{
    uint64_t due = UINT64_C(1) << jump->delay_slots;
    JumpInFlight *flight =
        &sim->jumps[(sim->slot_time + (uint64_t)jump->delay_slots) % RING_CYCLES];
    if (sim->jumps_due & due) {
        /* One with a penalty cancels the other, even as that lands. */
        if (!jump->penalty == !flight->jump->penalty)
            sim_trap(sim, jump->address, "this jump and the one at 0x%08x land in the same cycle",
                     flight->jump->address);
        if (!jump->penalty)
            return;
    }
    sim->jumps_due |= due;
    uint32_t target = (uint32_t)sim->values.at[jump->target];
    *flight = (JumpInFlight){jump, target & ~(uint32_t)sim->options->drops_low_bits};
}

static void hold_interrupts(Sim *sim, int delay_slots)
{
    uint64_t last_slot = sim->slot_time + (uint64_t)delay_slots;
    if (sim->slot_time >= sim->interruptible_from)
        sim->held_since = sim->slot_time;
    if (last_slot >= sim->interruptible_from)
        sim->interruptible_from = last_slot + 1;
    if (last_slot - sim->held_since > sim->result.longest_hold)
        sim->result.longest_hold = last_slot - sim->held_since;
}

static void start_jumps(Sim *sim, const Packet *packet)
{
    const Jump *taken = NULL;
    for (int i = 0; i < packet->jumps.count; i++) {
        const Jump *jump = &packet->jumps.at[i];
        hold_interrupts(sim, jump->delay_slots);
        if (!(uint32_t)sim->values.at[jump->condition])
            continue;
        if (!taken)
            taken = jump;
        else if (!sim->m->first_jump_wins)
            sim_trap(sim, jump->address, "two jumps are taken in one packet");
    }
    if (taken)
        start_jump(sim, taken);
}

static void pass_cycles(Sim *sim, Packet *packet, uint64_t cycles)
{
    if (sim->m->is_exposed)
        land_writes(sim, cycles);
    sim->cycle += cycles;
    packet->cycles += cycles;
}

static void write_link(Sim *sim, const Jump *jump, uint32_t return_address)
{
    int cell = sim->m->registers.at[jump->link].first_cell;
    if (sim->m->is_exposed && sim->landing[cell] == sim->cycle)
        trap_collision(sim, jump->address, jump->link, sim->cycle);
    sim->values.at[cell] = return_address;
    if (rarely(sim->watches.count))
        watches_forget(sim, jump->link);
    if (rarely(sim->write_log) && !jump->pushes)
        write_log_jump(sim, jump, return_address);
}

static void push_return_address(Sim *sim, const Jump *jump, uint32_t return_address)
{
    const Abi *abi = &sim->m->abi;
    uint32_t top = sim_register(sim, abi->stack);
    if (top % 4 || memory_extent(&sim->memory, top, 4, MAY_STORE) < 4)
        sim_trap_access(sim, jump->address, top, 4, MAY_STORE);
    memory_set(&sim->memory, top, 4, return_address);
    if (rarely(sim->debug))
        debug_note_access(sim->debug, top, 4, true);
    *sim_cell(sim, abi->stack) = top + (uint32_t)abi->return_address_bytes;
    sim->has_returned = false;
    if (rarely(sim->write_log))
        write_log_jump(sim, jump, return_address);
}

/* A pushed return address counts as part of the callee's frame until the return has landed. */
static void follow_calls(Sim *sim, const Jump *jump, int from_function, const Packet *target)
{
    const Abi *abi = &sim->m->abi;
    uint32_t pushed = (uint32_t)abi->return_address_bytes;
    uint32_t stack = sim_register(sim, abi->stack) + (jump->returns ? pushed : 0);
    uint32_t link = pushed ? (uint32_t)memory_get(&sim->memory, (stack - pushed) & ~3U, 4)
                           : sim_register(sim, abi->link);
    bool resumes = sim->interrupts.resume_at == target->address;
    if (resumes)
        sim->interrupts.resume_at = 0;
    calls_follow(&sim->calls,
                 &(Arrival){
                     .address = target->address,
                     .function = target->function,
                     .from = jump->address,
                     .from_function = from_function,
                     .stack = sim_stack_height(sim, stack),
                     .link = link,
                     .cycle = sim_now(sim),
                     .interrupts = jump->interrupts,
                     .resumes = resumes,
                 },
                 sim->interrupts.resume_at);
    if (sim->options->focus)
        focus_follow(sim);
}

static inline bool stays_home(const Sim *sim, const Jump *jump, const Packet *packet,
                              const Packet *target)
{
    uint32_t stack = sim_stack_height(sim, sim_register(sim, sim->m->abi.stack));
    return packet->function == target->function && !jump->returns && !jump->interrupts &&
           calls_stay_home(&sim->calls, target->function, target->starts_function, stack);
}

void pipeline_follow_jump(Sim *sim, const Jump *jump, const Packet *packet, const Packet *target)
{
    int depth = sim->calls.activations.count;
    if (!stays_home(sim, jump, packet, target))
        follow_calls(sim, jump, packet->function, target);
    if (sim->options->counts && packet->function == target->function &&
        depth == sim->calls.activations.count)
        counts_note_jump(sim->options->counts, packet->address, target->address);
}

void pipeline_note_arrival(Sim *sim, uint32_t from, uint32_t address)
{
    follow_calls(sim, &(Jump){.address = from}, image_function_at(sim->image, from),
                 &(Packet){.address = address, .function = image_function_at(sim->image, address)});
}

/* `packet` filled the last delay slot. Returns the packet at the target. */
static Packet *land_jump(Sim *sim, Packet *packet, JumpInFlight flight, uint32_t following)
{
    const Jump *jump = flight.jump;
    int penalty = jump->penalty;
    if (rarely(jump->returns)) {
        penalty += sim->has_returned ? sim->m->cold_return_cycles : 0;
        sim->has_returned = true;
    }
    if (penalty) {
        /* The pipeline refills while a slow packet in the delay slot is still at work. */
        penalty = max_int(0, penalty - (jump->delay_slots ? packet->extra_cycles : 0));
        if (sim->options->trace)
            trace_note(sim, sim_now(sim), "jump penalty of %d", penalty);
        sim->jumps_due = 0;
        sim->result.penalty_cycles += (uint64_t)penalty;
        packet->stalls[STALL_JUMP] += (uint64_t)penalty;
        pass_cycles(sim, packet, (uint64_t)penalty);
    }
    if (rarely(jump->pushes))
        push_return_address(sim, jump, following);
    if (jump->link != NO_REGISTER)
        write_link(sim, jump, following);
    Packet *target = packet->last_target;
    if (!target || target->address != flight.target || target->translation != sim->translation)
        target = packet->last_target = packet_at(sim, flight.target);
    if (rarely(target->spans_beside_header))
        packet_check_target(sim, jump, target);
    bool is_followed = !stays_home(sim, jump, packet, target) || sim->options->counts;
    if (rarely(sim->step))
        step_note_landing(sim->step, jump, following, target, is_followed);
    if (is_followed)
        pipeline_follow_jump(sim, jump, packet, target);
    return target;
}

static inline Packet *pass(Sim *sim, Packet *packet, uint64_t cycles, uint32_t following)
{
    uint64_t until_jump =
        sim->jumps_due ? (uint64_t)__builtin_ctzll(sim->jumps_due) + 1 : UINT64_MAX;
    bool jump_lands = until_jump <= cycles;
    if (jump_lands)
        cycles = until_jump;
    sim->jumps_due = cycles < 64 ? sim->jumps_due >> cycles : 0;
    sim->slot_time += cycles;
    pass_cycles(sim, packet, cycles);
    if (!jump_lands)
        return NULL;
    return land_jump(sim, packet, sim->jumps[(sim->slot_time - 1) % RING_CYCLES], following);
}

Packet *pipeline_pass(Sim *sim, Packet *packet, uint64_t cycles, uint32_t following)
{
    return pass(sim, packet, cycles, following);
}

Packet *pipeline_divert(Sim *sim, const Packet *entry, Packet *packet)
{
    Jump jump = entry->jumps.at[0];
    jump.address = packet->address;
    jump.interrupts = true;
    JumpInFlight flight = {&jump, (uint32_t)sim->values.at[jump.target]};
    if (sim->write_log)
        write_log_packet(sim, entry);
    start_writes(sim, entry, sim->m->is_exposed);
    return land_jump(sim, packet, flight, packet->address);
}

void pipeline_land_all(Sim *sim)
{
    count_ports_of_withheld(sim, -1);
    land_writes(sim, MAX_LATENCY);
    if (sim->write_log)
        write_log_land_all(sim);
}

static __attribute__((noinline)) void trace_issue(Sim *sim, const Packet *packet, uint64_t stalls)
{
    if (sim->options->trace)
        trace_packet(sim, packet, stalls);
    if (sim->write_log)
        write_log_packet(sim, packet);
    if (sim->step)
        step_note_results(sim);
}

static inline __attribute__((always_inline)) void issue(Sim *sim, Packet *packet, bool is_exposed)
{
    uint64_t arrival = sim_now(sim);
    sim->packet = packet;
    if (!is_exposed)
        wait_for_registers(sim, packet);
    if (packet->reservations.count)
        take_resources(sim, packet);
    sim_freeze(sim, packet, STALL_DISTANT, stalls_for_distant_cell(sim, packet));
    sim_freeze(sim, packet, STALL_SLOW, (uint64_t)packet->extra_cycles);
    if (rarely(sim_now(sim) >= sim->options->max_cycles))
        sim_run_out_of_cycles(sim);

    packet->ops->run(packet->ops, sim->values.at, sim);
    if (rarely(packet->accesses.count)) {
        if (sim->options->has_bank_conflicts || sim->m->has_bank_conflicts)
            sim_freeze(sim, packet, STALL_CONFLICT, stalls_for_banks(sim, packet));
        if (sim->m->memory_ports.count)
            sim_freeze(sim, packet, STALL_CONFLICT, stalls_for_ports(sim, packet));
        if (sim->caches)
            sim_freeze(sim, packet, STALL_DATA, stalls_for_caches(sim, packet));
        if (sim->m->watch_entries)
            watches_follow(sim, packet);
        if (sim->debug)
            debug_note_accesses(sim->debug, packet);
    }
    uint64_t stalls = sim_now(sim) - arrival;
    sim->result.stall_cycles += stalls;
    packet->cycles += stalls;
    packet->times += sim->weight;
    if (rarely(sim->is_traced))
        trace_issue(sim, packet, stalls);
    if (packet->jumps.count)
        start_jumps(sim, packet);
    if (rarely(packet->probes.count))
        start_probed_writes(sim, packet);
    else if (is_exposed)
        start_writes(sim, packet, true);
    else
        start_writes(sim, packet, false);
    if (rarely(packet->late_readers.count))
        late_reads_start(sim, packet);
    if (rarely(sim->calls_host)) {
        sim->surprises++;
        host_serve(sim);
    }
}

void pipeline_issue(Sim *sim, Packet *packet)
{
    if (rarely(sim->step))
        step_note_issue(sim, packet);
    issue(sim, packet, sim->m->is_exposed);
}

static inline bool needs_sequencer(const Sim *sim, const Packet *packet)
{
    return rarely(packet->needs_sequencer || sim_now(sim) >= sim->sequencer_from);
}

static inline Packet *packet_after(Sim *sim, Packet *packet)
{
    if (rarely(!packet->next))
        packet->next = packet_at(sim, packet->end);
    return packet->next;
}

Packet *pipeline_step(Sim *sim, Packet *packet)
{
    if (needs_sequencer(sim, packet))
        return sequencer_step(sim, packet);
    pipeline_issue(sim, packet);
    Packet *target = pass(sim, packet, (uint64_t)packet->fixed_duration, packet->end);
    return target ? target : packet_after(sim, packet);
}

/* Host code starts where a jump lands, and where a buffered loop repeats. */
static inline Packet *arrive(Sim *sim, Packet *packet)
{
    return rarely(--packet->patience < 0) ? native_run(sim, packet) : packet;
}

void pipeline_run(Sim *sim, uint32_t address)
{
    const bool is_exposed = sim->m->is_exposed, interrupts = sim->options->interrupts.is_on;
    for (Packet *packet = packet_at(sim, address);;) {
        if (needs_sequencer(sim, packet)) {
            packet = sequencer_step(sim, packet);
            if (sim->buffer.repeats)
                packet = arrive(sim, packet);
            continue;
        }
        if (rarely(interrupts) && interrupts_want_invisible(sim))
            interrupts_take_invisible(sim);
        issue(sim, packet, is_exposed);
        Packet *target = pass(sim, packet, (uint64_t)packet->fixed_duration, packet->end);
        packet = target ? arrive(sim, target) : packet_after(sim, packet);
    }
}
