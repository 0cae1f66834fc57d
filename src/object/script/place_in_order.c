/* One pass in GNU's form: each section follows the one before it, in its region or at the location
 * counter. Where GNU ld's manual and its behaviour differ, this follows the behaviour. */
#include "base/bits.h"
#include "object/script/layout.h"

/* To GNU ld, "r" means read-only, and "w" any data. */
static Region *region_by_attributes(const Layout *l, const Output *output)
{
    unsigned has = ATTRIBUTE_ALLOCATED | (output->has_contents ? ATTRIBUTE_INITIALIZED : 0) |
                   (output_is_variable(output) ? 0 : ATTRIBUTE_READ) |
                   (output->flags & SHF_EXECINSTR ? ATTRIBUTE_EXECUTE : ATTRIBUTE_WRITE);
    uint64_t y_memory = (uint64_t)l->linker->m->abi.y_memory;
    vec_each (region, &l->regions) {
        if (output->is_in_y
                ? region->origin >= y_memory
                : region->spec->attributes & has && !(region->spec->refused_attributes & has))
            return region;
    }
    return NULL;
}

static Region *region_for(Layout *l, const Output *output)
{
    const OutputSpec *spec = output->spec;
    const Output *neighbour = output->neighbour;
    if (spec->run.regions.count)
        return layout_region(l, spec->run.regions.at[0], -1, spec->at);
    if (spec->run.address || !output_is_allocated(output))
        return NULL;
    if (spec->load.regions.count)
        return layout_region(l, spec->load.regions.at[0], -1, spec->at);
    if (!output->has_inputs && !output->size)
        return NULL;
    bool is_alike = neighbour && neighbour->is_in_y == output->is_in_y &&
                    (output_is_variable(neighbour) || !output_is_variable(output));
    Region *region = is_alike ? neighbour->region : region_by_attributes(l, output);
    return region || !neighbour ? region : neighbour->region;
}

static uint64_t start_of(Layout *l, Output *output, Region *region)
{
    const OutputSpec *spec = output->spec;
    uint64_t asked = layout_alignment(l, spec->run.alignment);
    uint64_t inputs =
        spec->input_alignment ? layout_alignment(l, spec->input_alignment) : output->alignment;
    inputs = inputs > output->alignment ? inputs : output->alignment;
    output->run_alignment = asked > inputs ? asked : inputs;
    if (spec->run.address)
        return align_up(layout_evaluate(l, spec->run.address).number, asked);
    uint64_t next = output->region ? region->next : l->dot;
    uint64_t y_memory = (uint64_t)l->linker->m->abi.y_memory;
    if (output->is_orphan && output->is_in_y && !output->region && next < y_memory)
        next = y_memory;
    return align_up(next, output->run_alignment);
}

/* Without a word on its loading, a section takes the load region of the statement before it, if
 * both name one region. */
static Region *load_region_for(Layout *l, const Output *output, const Output *before)
{
    const OutputSpec *spec = output->spec;
    if (spec->load.regions.count)
        return layout_region(l, spec->load.regions.at[0], -1, spec->at);
    before = output->is_orphan ? output->neighbour : before;
    bool names_region =
        output->is_orphan || (spec->run.regions.count && before && before->spec->run.regions.count);
    bool inherits = names_region && before && before->region == output->region &&
                    !spec->run.address && !spec->load.address && output_is_allocated(output);
    return inherits ? before->load_region : NULL;
}

/* With no load region, a section is loaded as far from where it runs as the last such one was.
 * `region` may be the one that stands for none. */
static uint64_t load_address(Layout *l, const Output *output, const Region *region)
{
    const OutputSpec *spec = output->spec;
    const Output *previous = region->previous;
    if (spec->load.address)
        return layout_evaluate(l, spec->load.address).number;
    if (output->load_region == region || !output_is_allocated(output))
        return output->address;
    if (output->load_region && spec->aligns_load_with_run)
        return output->load_region->next + (output->region ? output->address - region->next : 0);
    if (output->load_region)
        return align_up(output->load_region->next, layout_alignment(l, spec->run.alignment));
    if (!output->size || !previous || previous->load == previous->address ||
        output->address < previous->address)
        return output->address;
    return align_up(output->address - previous->address + previous->load,
                    spec->run.address ? layout_alignment(l, spec->run.alignment)
                                      : output->run_alignment);
}

static bool moves_dot(const Output *output)
{
    vec_each (item, &output->items)
        if (item->statement && item->statement->kind == STATEMENT_ASSIGN && !item->statement->name)
            return true;
    return false;
}

static void claim(Layout *l, Output *output)
{
    uint64_t size = output->size;
    claims_add(l,
               (Claim){output->address, output->address + size, 0, output, output->region, false});
    if (output->has_contents && output->load != output->address)
        claims_add(
            l, (Claim){output->load, output->load + size, 0, output, output->load_region, true});
}

static void place(Layout *l, Output *output, const Output *before, Region *anywhere)
{
    const OutputSpec *spec = output->spec;
    uint64_t dot = l->dot;
    output->region = region_for(l, output);
    Region *region = output->region ? output->region : anywhere;
    output->address = start_of(l, output, region);
    output->load_region = load_region_for(l, output, before);
    output->load = load_address(l, output, region);
    if (output->address >= ADDRESS_SPACE || output->load >= ADDRESS_SPACE) {
        layout_fail(l, spec->at, "%s would start beyond 4 GiB", spec->name);
        output->address = output->load = 0;
    }
    Part *part = contents_arrange(l, output, output->address);
    part->load = output->has_contents ? output->load : output->address;
    part->region = output->region;
    part->alignment = output->run_alignment;
    output->size = part->size;
    vec_push(l->arena, &output->parts, part);
    if (!part->size && !moves_dot(output))
        l->dot = dot;
    if (!output_is_allocated(output))
        return;
    if (part->size && l->regions.count && !output->region && !spec->run.address &&
        !output->neighbour)
        layout_fail(l, spec->at, "%s has no region: give it one with '>'", spec->name);
    /* With neither inputs nor padding it is not allocated, so its alignment takes no room. */
    if (!part->size && !(moves_dot(output) && output->has_inputs))
        return;
    if (!output->load_region)
        region->previous = output;
    region->next = l->dot;
    if (output->load_region && output->load_region != region && output->has_contents)
        output->load_region->next = output->load + part->size;
    claim(l, output);
}

void place_in_order(Layout *l)
{
    Region anywhere = {0};
    const Output *before = NULL;
    l->dot = l->script->section_count ? 0 : LINK_FIRST_ADDRESS;
    vec_each (item, &l->items) {
        if (item->output)
            place(l, item->output, before, &anywhere);
        else
            layout_run(l, item->statement);
        before = item->output && item->statement ? item->output : before;
    }
}
