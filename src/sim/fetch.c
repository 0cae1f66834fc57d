/* Decodes the packet at an address, checks the machine's rules for packets, and works out what it
 * must wait for. */
#include <inttypes.h>

#include "base/bits.h"
#include "machine/headers.h"
#include "sim/parsed.h"
#include "sim/probes.h"
#include "sim/state.h"

static bool holds_code(const Sim *sim, uint32_t address)
{
    uint32_t size = (uint32_t)sim->m->word_bytes;
    return memory_extent(&sim->memory, address, size, MAY_FETCH) == size;
}

static uint64_t word_at(const Sim *sim, uint32_t address)
{
    return memory_get(&sim->memory, address, (size_t)sim->m->word_bytes);
}

static uint32_t header_at(const Sim *sim, uint32_t address)
{
    uint32_t place = header_address(address);
    return sim->m->headers && holds_code(sim, place)
               ? header_in(sim->m, (uint32_t)word_at(sim, place))
               : 0;
}

/* The wait that protects a load counts as an instruction at its header's address. */
static Fetched fetch_with_headers(const Sim *sim, uint32_t address)
{
    uint32_t header = header_at(sim, address);
    if (header && address == header_address(address))
        return (Fetched){.instruction.form = sim->m->headers->protection};
    return header_decode(sim->m, header, (uint32_t)word_at(sim, address & -WHOLE_BYTES), address);
}

static bool spans_beside_header(const Sim *sim, const Packet *packet)
{
    uint32_t last = packet->end - 1;
    return packet->address / FETCH_BYTES != last / FETCH_BYTES &&
           (header_at(sim, packet->address) || header_at(sim, last));
}

static void decode_with_headers(Sim *sim, Packet *packet)
{
    Fetched fetched;
    packet->end = header_skip(header_at(sim, packet->end), packet->end);
    do {
        uint32_t address = packet->end, header = header_at(sim, address);
        if (packet->instructions.count == sim->m->packet_words)
            sim_trap(sim, packet->address, "a packet holds at most %d instructions",
                     sim->m->packet_words);
        if (!holds_code(sim, address & -WHOLE_BYTES))
            sim_trap(sim, packet->address, "the packet runs past the end of the code");
        fetched = fetch_with_headers(sim, address);
        if (!fetched.instruction.form)
            sim_trap(sim, address, "undefined instruction 0x%0*x", 2 * (int)fetched.size,
                     fetched.bits);
        vec_push(sim->arena, &packet->instructions, fetched.instruction);
        vec_push(sim->arena, &packet->addresses, address);
        packet->end = header_skip(header, address + fetched.size);
    } while (fetched.continues);
    packet_yield_units(sim->m, packet->instructions.at, packet->instructions.count);
    packet->spans_beside_header = spans_beside_header(sim, packet);
    if (packet->instructions.count == sim->m->packet_words && packet->spans_beside_header)
        sim_trap(sim, packet->address, "a full packet spans two fetch packets, one with a header");
}

/* A jump to a register may go to any packet: TI's compiler leaves such packets after calls. */
void packet_check_target(Sim *sim, const Jump *jump, const Packet *target)
{
    if (jump->penalty)
        return;
    const Form *form = fetch_with_headers(sim, jump->address).instruction.form;
    for (int i = 0; form && i < form->operand_count; i++)
        if (form->operands[i].is_relative)
            sim_trap(sim, jump->address,
                     "the target at 0x%08x spans two fetch packets, one with a header",
                     target->address);
}

static void protect_loads(Sim *sim, Packet *packet)
{
    vec_each (address, &packet->addresses) {
        if (header_protects(sim->m, header_at(sim, address)) &&
            form_loads(packet->instructions.at[address_index].form)) {
            vec_push(sim->arena, &packet->instructions,
                     (Instruction){.form = sim->m->headers->protection});
            vec_push(sim->arena, &packet->addresses, header_address(address));
            return;
        }
    }
}

/* With a NULL form if there is none. */
static Instruction instruction_at(const Sim *sim, uint32_t address)
{
    if (sim->m->headers)
        return fetch_with_headers(sim, address).instruction;
    Instruction instruction;
    if (holds_code(sim, address) &&
        instruction_decode(sim->m, word_at(sim, address), address, &instruction))
        return instruction;
    return (Instruction){0};
}

static void decode(Sim *sim, Packet *packet)
{
    const Machine *m = sim->m;
    Instruction current, next = instruction_at(sim, packet->address);
    uint64_t word;
    do {
        if (packet->instructions.count > m->packet_words) /* a closing no-op may be one more */
            sim_trap(sim, packet->address, "a packet holds at most %d instructions",
                     m->packet_words);
        if (!holds_code(sim, packet->end))
            sim_trap(sim, packet->address, "the packet runs past the end of the code");
        current = next;
        word = word_at(sim, packet->end);
        if (!current.form)
            sim_trap(sim, packet->end, "undefined instruction 0x%0*" PRIx64, 2 * m->word_bytes,
                     word);
        vec_push(sim->arena, &packet->instructions, current);
        vec_push(sim->arena, &packet->addresses, packet->end);
        packet->end += (uint32_t)m->word_bytes;
        next = instruction_at(sim, packet->end);
    } while (packet_continues(m, word, current.form, next.form));
}

/* For parse bits and for prefixes. A delay slot is read with its jump. */
static void decode_parsed(Sim *sim, Packet *packet)
{
    uint32_t size = (uint32_t)sim->m->word_bytes;
    uint64_t words[2 * MAX_PARSED_WORDS];
    int count = 0;
    for (uint32_t at = packet->address; count < COUNT_OF(words) && holds_code(sim, at); at += size)
        words[count++] = word_at(sim, at);
    ParsedPacket parsed;
    const char *fault = parsed_read(sim->arena, sim->m, words, count, packet->address, &parsed);
    if (fault)
        sim_trap(sim, packet->address, "%s", fault);
    vec_each (instruction, &parsed.instructions) {
        vec_push(sim->arena, &packet->instructions, instruction);
        vec_push(sim->arena, &packet->addresses,
                 packet->address + size * (uint32_t)parsed.words.at[instruction_index]);
    }
    packet->end += size * (uint32_t)parsed.word_count;
    packet->slots = parsed.slots;
}

static void check_conflicts(Sim *sim, uint32_t address, const Instruction *instructions, int count)
{
    const char *conflict = packet_conflict(sim->arena, sim->m, instructions, count);
    if (conflict)
        sim_trap(sim, address, "%s", conflict);
}

static void check_boundary(Sim *sim, const Packet *packet)
{
    uint32_t boundary = (uint32_t)sim->m->packet_boundary;
    if (boundary && packet->address / boundary != (packet->end - 1) / boundary)
        sim_trap(sim, packet->address, "the packet crosses a %u-byte boundary", boundary);
}

static void reserve(Sim *sim, Packet *packet, ResourceUse use)
{
    int word = use.resource / RESOURCES_PER_WORD, place = 0;
    while (place < packet->reservations.count &&
           (packet->reservations.at[place].word != word ||
            packet->reservations.at[place].cycle != use.cycle))
        place++;
    if (place == packet->reservations.count)
        vec_push(sim->arena, &packet->reservations, (Reservation){use.cycle, word, 0});
    uint64_t *uses = &packet->reservations.at[place].uses;
    *uses += UINT64_C(1) << 8 * (use.resource % RESOURCES_PER_WORD);
    if ((sim->unoccupied[word] + *uses) & OVERFULL)
        sim_trap(sim, packet->address, "resource conflict: too many uses of %s@%d",
                 sim->m->resources.at[use.resource].name, use.cycle);
}

static void add_reservations(Sim *sim, Packet *packet)
{
    vec_each (instruction, &packet->instructions)
        vec_each (use, &instruction.form->uses)
            if (sim->contended >> use.resource & 1 &&
                !use_is_shared(sim->m, packet->instructions.at, instruction_index, use))
                reserve(sim, packet, use);
}

static void interlock(Sim *sim, Packet *packet, int cell, int slack)
{
    for (int i = 0; i < packet->interlocks.count; i++) {
        Interlock *known = &packet->interlocks.at[i];
        if (known->cell == cell) {
            known->slack = min_int(known->slack, slack);
            return;
        }
    }
    vec_push(sim->arena, &packet->interlocks, (Interlock){cell, slack});
}

/* A mode may leave a fixed register unread. */
static bool is_waited_for(const Packet *packet, const Operand *operand, int cell)
{
    vec_each (read, &packet->implicit_reads)
        if (read == cell)
            return true;
    return !operand->is_implicit || operand->is_written || !packet->translation->modes;
}

/* Guards make no difference here: the hardware stalls before it knows their values. */
static void add_interlocks(Sim *sim, Packet *packet)
{
    const Register *registers = sim->m->registers.at;
    vec_each (instruction, &packet->instructions) {
        if (instruction.guard)
            interlock(sim, packet, registers[instruction.guard->reg].first_cell,
                      -instruction.form->guard_lead);
        for (int i = 0; i < instruction.form->operand_count; i++) {
            const Operand *operand = &instruction.form->operands[i];
            if (!operand->registers || !operand->is_read)
                continue;
            int first = registers[instruction.operands[i]].first_cell;
            for (int cell = 0; cell < operand->registers->cells; cell++)
                if (is_waited_for(packet, operand, first + cell))
                    interlock(sim, packet, first + cell,
                              operand->cell_read_cycles[cell] + operand->is_passed_on);
        }
    }
    vec_each (write, &packet->writes)
        if (write.kind != WRITE_SET_BITS)
            interlock(sim, packet, write.cell, write.latency - 1);
}

static Packet *new_packet(Sim *sim, uint32_t address)
{
    Packet *packet = NEW(sim->arena, Packet);
    packet->translation = sim->translation;
    packet->address = packet->end = address;
    packet->function = image_function_at(sim->image, address);
    packet->starts_function =
        packet->function >= 0 && sim->image->functions.at[packet->function].address == address;
    packet->patience = sim->options->hot_count;
    return packet;
}

static void finish_packet(Sim *sim, Packet *packet)
{
    packet_translate(sim, packet);
    add_reservations(sim, packet);
    if (sim->has_interlocks)
        add_interlocks(sim, packet);
    stalls_find_distant_cells(sim, packet);
    packet->needs_sequencer = sequencer_is_needed(sim->m, packet);
    packet->needs_sequencer |= sim->idle && idle_is_halt(sim, packet);
    if (sim->caches)
        caches_time_fetch(sim, packet);
    if (sim->options->probes)
        probes_attach(sim->options->probes, packet);
    if (sim->fetch_bus)
        fetch_bus_follow(sim, packet);
    vec_push(sim->arena, &sim->packets, packet);
}

Packet *packet_at(Sim *sim, uint32_t address)
{
    Map *known = &sim->translation->by_address;
    Packet *packet = map_find(known, &address, sizeof address);
    if (packet)
        return packet;
    uint32_t from = sim->packet ? sim->packet->address : address;
    uint32_t word = (uint32_t)sim->m->word_bytes;
    if (address %
        (sim->m->headers ? header_size_at(sim->m, header_at(sim, address), address) : word))
        sim_trap_as(sim, TRAP_MISALIGNED, from, "control reaches the misaligned address 0x%08x",
                    address);
    if (!holds_code(sim, address & -word))
        sim_trap_as(sim, TRAP_MEMORY, from, "control reaches 0x%08x, which is not code", address);

    packet = new_packet(sim, address);
    if (sim->m->packet_rule == PACKET_PARSE_BITS || sim->m->packet_rule == PACKET_PREFIXES) {
        decode_parsed(sim, packet);
    } else {
        (sim->m->headers ? decode_with_headers : decode)(sim, packet);
        check_conflicts(sim, address, packet->instructions.at, packet->instructions.count);
        protect_loads(sim, packet);
    }
    check_boundary(sim, packet);
    finish_packet(sim, packet);
    *map_place(known, &address, sizeof address) = packet;
    return packet;
}

Packet *packet_of(Sim *sim, const uint32_t *addresses, int count)
{
    Map *known = &sim->translation->by_addresses;
    size_t size = sizeof *addresses * (size_t)count;
    Packet *packet = map_find(known, addresses, size);
    if (packet)
        return packet;
    packet = new_packet(sim, addresses[0]);
    Vec(Instruction) on_units = {0};
    for (int i = 1; i < count; i++) {
        Instruction instruction = instruction_at(sim, addresses[i]);
        if (!instruction.form)
            sim_trap(sim, addresses[i], "an instruction in the loop buffer has been overwritten");
        vec_push(sim->arena, &packet->instructions, instruction);
        vec_push(sim->arena, &packet->addresses, addresses[i]);
    }
    packet_yield_units(sim->m, packet->instructions.at, packet->instructions.count);
    vec_each (instruction, &packet->instructions)
        if (instruction.form->unit >= 0)
            vec_push(sim->arena, &on_units, instruction);
    if (on_units.count)
        check_conflicts(sim, packet->address, on_units.at, on_units.count);
    finish_packet(sim, packet);
    *map_place(known, addresses, size) = packet;
    return packet;
}

Packet *packet_of_entry(Sim *sim, const Form *entry)
{
    Instruction instruction = {.form = entry};
    for (int i = 0; i < entry->operand_count; i++)
        if (entry->operands[i].registers)
            instruction.operands[i] = entry->operands[i].registers->registers.at[0];
    Packet *packet = new_packet(sim, 0);
    vec_push(sim->arena, &packet->instructions, instruction);
    vec_push(sim->arena, &packet->addresses, 0);
    packet_translate(sim, packet);
    return packet;
}
