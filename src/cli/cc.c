/* `stretto cc`: reads a command line in GCC's style, which argp cannot. */
#include "cli/cc.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "cli/arguments.h"
#include "cli/cc_questions.h"
#include "cli/commands.h"
#include "cli/debug_options.h"
#include "cli/response_files.h"

typedef struct {
    Arena *arena;
    MachineChoice machine;
    DriverOptions driver;
    const char *dialect; /* of the last -x */
    const char *vendor_dialect;
    StringVec linker_words;
    bool lists_dependencies;   /* -M or -MM */
    bool takes_whole_archives; /* since --whole-archive */
    const char *question;      /* such as -dumpmachine */
} Command;

/* How an option takes its value. */
typedef enum {
    BARE,     /* -c */
    JOINED,   /* -O2, with a value that may be empty */
    SEPARATE, /* -Idir or -I dir */
    LONG,     /* --set=x or --set x */
} Style;

typedef enum {
    /* These go to the front ends. */
    FOR_ALL,
    FOR_CLANG,
    FOR_FORTRAN,
    STANDARD,
    DEPENDENCIES,
    ONLY_DEPENDENCIES,
    DEPENDENT,
    INCLUDE_FOLDER,
    DEFINITION,
    PREPROCESSOR_WORDS,
    /* These are ours. */
    MACHINE,
    SETTING,
    OUTPUT,
    STOP,
    LEVEL,
    DIALECT,
    SYNTAX,
    VENDOR_DIALECT,
    QUIET,
    STRIP_UNDERSCORE,
    LIBRARY,
    LIBRARY_FOLDER,
    DEPENDENCY_FILE,
    MERGE,
    NO_MERGE,
    FUNCTION_SECTIONS,
    DATA_SECTIONS,
    GATHERING,
    NO_COMPACT,
    ENERGY,
    NO_HEADERS,
    NO_LIBRARY,
    NO_START_FILES,
    BARE_METAL,
    HOST_CALLS,
    RUNNABLE,
    FOR_LINKER,
    LINKER_WORD,
    LINKER_WORDS,
    REMARKS,
    DEBUGGING,
    PROFILE,
    DUMP,
    SKIP,
    FORCE,
    PICK,
    WHY,
    PASSES,
    PASS_LIMIT,
    INTERRUPT_LATENCY,
    CHECK_IR,
    VERBOSE,
    HELP,
    VERSION,
    QUESTION,
    IGNORED,
    IGNORED_ALOUD,
    REFUSED,
} Action;

typedef struct {
    const char *name;
    Style style;
    Action action;
    Stage stage;        /* for STOP */
    const char *reason; /* for REFUSED */
} Option;

#define OPTION(text, how, what) {.name = (text), .style = (how), .action = (what)}
#define STOPS(text, where) {.name = (text), .action = STOP, .stage = (where)}
#define REFUSES(text, how, why) {.name = (text), .style = (how), .action = REFUSED, .reason = (why)}
#define NEEDS_NO_COUNTERS "compile with -g, and use `stretto run --profile=FILE`"

/* The first that matches is taken. */
static const Option options[] = {
    OPTION("--machine", LONG, MACHINE),
    OPTION("--set", LONG, SETTING),
    OPTION("--remarks", LONG, REMARKS),
    OPTION("--dialect", LONG, VENDOR_DIALECT),
    OPTION("--syntax", LONG, SYNTAX),
    OPTION("--strip-underscore", BARE, STRIP_UNDERSCORE),
    OPTION("--dump", LONG, DUMP),
    OPTION("--skip", LONG, SKIP),
    OPTION("--force", LONG, FORCE),
    OPTION("--pick", LONG, PICK),
    OPTION("--why", LONG, WHY),
    OPTION("--passes", LONG, PASSES),
    OPTION("--pass-limit", LONG, PASS_LIMIT),
    OPTION("--interrupt-latency", LONG, INTERRUPT_LATENCY),
    OPTION("--check-ir", BARE, CHECK_IR),
    OPTION("--help", BARE, HELP),
    OPTION("--version", BARE, VERSION),
    OPTION("-dump", JOINED, QUESTION),
    OPTION("-print-", JOINED, QUESTION),
    OPTION("--print-", JOINED, QUESTION),
    OPTION("-v", BARE, VERBOSE),
    OPTION("--verbose", BARE, VERBOSE),
    OPTION("-o", SEPARATE, OUTPUT),
    OPTION("-O", JOINED, LEVEL),
    OPTION("-x", SEPARATE, DIALECT),
    STOPS("-E", STAGE_PREPROCESS),
    STOPS("-fsyntax-only", STAGE_CHECK_SYNTAX),
    STOPS("-emit-ir", STAGE_IR),
    STOPS("-S", STAGE_ASSEMBLY),
    STOPS("-c", STAGE_OBJECT),

    OPTION("-I", SEPARATE, INCLUDE_FOLDER),
    OPTION("-D", SEPARATE, DEFINITION),
    OPTION("-U", SEPARATE, FOR_ALL),
    OPTION("-P", BARE, FOR_ALL),
    OPTION("-C", BARE, FOR_CLANG),
    OPTION("-H", BARE, FOR_CLANG),
    OPTION("-dM", BARE, FOR_CLANG),
    OPTION("-dD", BARE, FOR_CLANG),
    OPTION("-include", SEPARATE, FOR_CLANG),
    OPTION("-imacros", SEPARATE, FOR_CLANG),
    OPTION("-isystem", SEPARATE, FOR_CLANG),
    OPTION("-iquote", SEPARATE, FOR_CLANG),
    OPTION("-idirafter", SEPARATE, FOR_CLANG),
    OPTION("-nostdinc", BARE, NO_HEADERS),
    OPTION("-M", BARE, ONLY_DEPENDENCIES),
    OPTION("-MM", BARE, ONLY_DEPENDENCIES),
    OPTION("-MD", BARE, DEPENDENCIES),
    OPTION("-MMD", BARE, DEPENDENCIES),
    OPTION("-MF", SEPARATE, DEPENDENCY_FILE),
    OPTION("-MT", SEPARATE, DEPENDENT),
    OPTION("-MQ", SEPARATE, DEPENDENT),
    OPTION("-MP", BARE, FOR_CLANG),
    OPTION("-MG", BARE, FOR_CLANG),
    OPTION("-Wp,", JOINED, PREPROCESSOR_WORDS),

    OPTION("-l", SEPARATE, LIBRARY),
    OPTION("-L", SEPARATE, LIBRARY_FOLDER),
    OPTION("-nostdlib", BARE, NO_LIBRARY),
    OPTION("-nodefaultlibs", BARE, NO_LIBRARY),
    OPTION("-nostartfiles", BARE, NO_START_FILES),
    OPTION("--bare-metal", BARE, BARE_METAL),
    OPTION("--host-calls", BARE, HOST_CALLS),
    OPTION("--runnable", BARE, RUNNABLE),
    OPTION("-T", SEPARATE, FOR_LINKER),
    OPTION("-e", LONG, FOR_LINKER),
    OPTION("-u", LONG, FOR_LINKER),
    OPTION("-Xlinker", LONG, LINKER_WORD),
    /* All code is linked statically, at a fixed address. */
    OPTION("-static", BARE, IGNORED),
    OPTION("-static-libgcc", BARE, IGNORED),
    OPTION("-static-libstdc++", BARE, IGNORED),
    OPTION("-rdynamic", BARE, IGNORED),
    OPTION("-no-pie", BARE, IGNORED),
    OPTION("-fpic", BARE, IGNORED),
    OPTION("-fPIC", BARE, IGNORED),
    OPTION("-fpie", BARE, IGNORED),
    OPTION("-fPIE", BARE, IGNORED),
    OPTION("-m32", BARE, IGNORED),
    OPTION("-mlittle-endian", BARE, IGNORED),
    OPTION("-Qunused-arguments", BARE, IGNORED),
    OPTION("-fstack-protector", JOINED, IGNORED_ALOUD),
    OPTION("-fstack-clash-protection", BARE, IGNORED_ALOUD),
    OPTION("-s", BARE, FOR_LINKER),
    OPTION("-pipe", BARE, IGNORED),
    OPTION("-g", JOINED, DEBUGGING),
    OPTION("-fdebug-prefix-map=", JOINED, DEBUGGING),
    OPTION("-ffile-prefix-map=", JOINED, DEBUGGING),
    OPTION("-funwind-tables", BARE, DEBUGGING),
    OPTION("-fno-unwind-tables", BARE, DEBUGGING),
    OPTION("-fverbose-asm", BARE, DEBUGGING),
    OPTION("-fno-verbose-asm", BARE, DEBUGGING),
    OPTION("-fstack-usage", BARE, DEBUGGING),
    OPTION("-fno-stack-usage", BARE, DEBUGGING),
    OPTION("-Wl,", JOINED, LINKER_WORDS),
    REFUSES("-Wa,", JOINED, "the assembler takes no options"),
    REFUSES("-shared", BARE, "programs are linked statically"),
    REFUSES("-pie", BARE, "programs are linked statically"),
    REFUSES("-r", BARE, "there are no partial links; put the objects in an archive"),
    REFUSES("-fuse-ld=", JOINED, "the linker is Stretto's own"),
    REFUSES("--sysroot", JOINED,
            "the run-time library is Stretto's own; give -I and -L for others"),
    REFUSES("-pthread", BARE, "there are no threads"),
    REFUSES("-mbig-endian", BARE, "big-endian code is not supported"),
    REFUSES("--big_endian", BARE, "big-endian code is not supported"),
    REFUSES("-me", BARE, "big-endian code is not supported"),
    REFUSES("--abi=coffabi", BARE, "COFF objects are not supported; all code follows the EABI"),
    REFUSES("-fopenmp", BARE, "there are no threads"),
    REFUSES("-fexceptions", BARE, "there are no exceptions"),
    REFUSES("-fsanitize=", JOINED, "there are no sanitizers"),

    OPTION("-J", SEPARATE, FOR_FORTRAN),
    OPTION("-cpp", BARE, FOR_FORTRAN),
    OPTION("-ffixed-form", BARE, FOR_FORTRAN),
    OPTION("-ffree-form", BARE, FOR_FORTRAN),
    OPTION("-ffixed-line-length", JOINED, FOR_FORTRAN),
    OPTION("-fdefault-real-8", BARE, FOR_FORTRAN),
    OPTION("-fdefault-double-8", BARE, FOR_FORTRAN),
    OPTION("-fdefault-integer-8", BARE, FOR_FORTRAN),
    OPTION("-fimplicit-none", BARE, FOR_FORTRAN),
    OPTION("-fno-underscoring", BARE, FOR_FORTRAN),

    OPTION("-std=", JOINED, STANDARD),
    OPTION("--std=", JOINED, STANDARD),
    OPTION("-ansi", BARE, FOR_CLANG),
    OPTION("-pedantic", JOINED, FOR_CLANG),
    OPTION("-w", BARE, QUIET),
    OPTION("-W", JOINED, FOR_CLANG),
    OPTION("-flto", JOINED, MERGE),
    OPTION("-ffunction-sections", BARE, FUNCTION_SECTIONS),
    OPTION("-fno-function-sections", BARE, FUNCTION_SECTIONS),
    OPTION("-fdata-sections", BARE, DATA_SECTIONS),
    OPTION("-fno-data-sections", BARE, DATA_SECTIONS),
    OPTION("-fno-lto", BARE, NO_MERGE),
    OPTION("-mno-compact", BARE, NO_COMPACT),
    OPTION("-fschedule-energy", BARE, ENERGY),
    OPTION("-fno-schedule-energy", BARE, ENERGY),
    OPTION("-fsection-anchors", BARE, GATHERING),
    OPTION("-fno-section-anchors", BARE, GATHERING),
    OPTION("-fprofile-use", JOINED, PROFILE),
    REFUSES("-fprofile-generate", JOINED, NEEDS_NO_COUNTERS),
    REFUSES("-fprofile-instr-generate", JOINED, NEEDS_NO_COUNTERS),
    REFUSES("-fprofile-arcs", BARE, NEEDS_NO_COUNTERS),
    REFUSES("-ftest-coverage", BARE, NEEDS_NO_COUNTERS),
    REFUSES("--coverage", BARE, NEEDS_NO_COUNTERS),
    REFUSES("-pg", BARE, NEEDS_NO_COUNTERS),
    REFUSES("-finstrument-functions", JOINED, NEEDS_NO_COUNTERS),
    OPTION("-ffast-math", BARE, FOR_ALL),
    OPTION("-ffp-contract=", JOINED, FOR_ALL),
    OPTION("-f", JOINED, FOR_CLANG),
    /* Clang would take these for the target that only carries the code. */
    REFUSES("-m", JOINED, "--machine and --set choose the processor"),
};

static const Option *find_option(const char *word)
{
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        size_t length = strlen(option->name);
        if (strncmp(word, option->name, length))
            continue;
        char next = word[length];
        if (!next || option->style == JOINED || option->style == SEPARATE ||
            (option->style == LONG && next == '='))
            return option;
    }
    fail(NOWHERE, "unknown option '%s'; see `stretto cc --help`", word);
}

/* Moves past the next word if that is the value. */
static const char *take_value(const Option *option, const char ***word)
{
    const char *rest = **word + strlen(option->name);
    if (option->style == BARE || option->style == JOINED)
        return rest;
    const char *value = *rest ? rest + (option->style == LONG) : *++*word;
    if (!value || !*value)
        fail(NOWHERE, "%s needs a value", option->name);
    return value;
}

enum {
    TO_C = 1 << LANGUAGE_C,
    TO_CXX = 1 << LANGUAGE_CXX,
    TO_FORTRAN = 1 << LANGUAGE_FORTRAN,
    TO_CLANG = TO_C | TO_CXX,
    TO_ALL = TO_CLANG | TO_FORTRAN,
};

static void forward(Command *c, unsigned languages, const char *flag)
{
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        if (languages >> language & 1)
            vec_push(c->arena, &c->driver.front_flags[language], flag);
}

static void set_level(Command *c, const char *level)
{
    CompileOptions *compile = &c->driver.compile;
    compile->small = !strcmp(level, "s") || !strcmp(level, "z");
    if (compile->small) {
        compile->level = 2;
    } else if (!*level || !strcmp(level, "g")) {
        compile->level = 1;
    } else if (!strcmp(level, "fast")) {
        compile->level = 3;
        forward(c, TO_ALL, "-ffast-math");
    } else if (isdigit((unsigned char)level[0]) && !level[1]) {
        compile->level = level[0] > '3' ? 3 : level[0] - '0';
    } else {
        fail(NOWHERE, "no level -O%s; there are -O0, -O1, -O2, -O3 and -Os", level);
    }
}

static void stop_at(Command *c, Stage stage)
{
    if (stage < c->driver.stage)
        c->driver.stage = stage;
}

/* The other definitions of a command mean nothing to the assembler. */
static bool defines_number(const char *definition)
{
    const char *end = definition + strcspn(definition, "=(");
    if (*end != '=')
        return !*end;
    char *rest;
    (void)strtoll(end + 1, &rest, 0);
    return rest > end + 1 && !*rest;
}

static void add_input(Command *c, Input input)
{
    input.is_whole = c->takes_whole_archives;
    vec_push(c->arena, &c->driver.inputs, input);
}

static void add_linker_word(Command *c, const char *word)
{
    /* These two act on the inputs after them, an order which the linker's options do not keep. */
    if (!strcmp(word, "--whole-archive") || !strcmp(word, "--no-whole-archive"))
        c->takes_whole_archives = !strstr(word, "--no-");
    else
        vec_push(c->arena, &c->linker_words, word);
}

static void read_words(Command *c, StringVec flags);

/* The preprocessor's own -MD and -MMD take the file as a value. */
static void read_preprocessor_words(Command *c, const char *list)
{
    StringVec words = {0};
    for (char *rest = arena_printf(c->arena, "%s", list); rest && *rest;) {
        const char *word = strsep(&rest, ",");
        vec_push(c->arena, &words, word);
        if (!strcmp(word, "-MD") || !strcmp(word, "-MMD"))
            vec_push(c->arena, &words, "-MF");
    }
    read_words(c, words);
}

static void apply(Command *c, const Option *option, const char *value)
{
    DriverOptions *driver = &c->driver;
    const char *flag = arena_printf(c->arena, "%s%s", option->name, value);
    switch (option->action) {
    case FOR_ALL: forward(c, TO_ALL, flag); break;
    case INCLUDE_FOLDER:
        vec_push(c->arena, &driver->assembly.include_folders, value);
        forward(c, TO_ALL, flag);
        break;
    case DEFINITION:
        if (defines_number(value))
            vec_push(c->arena, &driver->assembly.definitions, value);
        forward(c, TO_ALL, flag);
        break;
    case PREPROCESSOR_WORDS: read_preprocessor_words(c, value); break;
    case FOR_CLANG: forward(c, TO_CLANG, flag); break;
    case FOR_FORTRAN: forward(c, TO_FORTRAN, flag); break;
    case STANDARD:
        forward(c, strstr(value, "++") ? TO_CXX : *value == 'f' ? TO_FORTRAN : TO_C, flag);
        break;
    case ONLY_DEPENDENCIES:
        c->lists_dependencies = true;
        stop_at(c, STAGE_PREPROCESS);
        forward(c, TO_CLANG, flag);
        break;
    case DEPENDENCIES:
        driver->writes_dependencies = true;
        forward(c, TO_CLANG, flag);
        break;
    case DEPENDENT:
        driver->names_dependent = true;
        forward(c, TO_CLANG, flag);
        break;
    case NO_HEADERS:
        driver->without_headers = true;
        forward(c, TO_CLANG, flag);
        break;
    case MACHINE: c->machine.name = value; break;
    case SETTING: vec_push(c->arena, &c->machine.settings, value); break;
    case OUTPUT: driver->output = value; break;
    case STOP: stop_at(c, option->stage); break;
    case LEVEL: set_level(c, value); break;
    case DIALECT: c->dialect = strcmp(value, "none") ? value : NULL; break;
    case VENDOR_DIALECT: c->vendor_dialect = value; break;
    case QUIET:
        driver->compile.is_quiet = true;
        forward(c, TO_ALL, flag);
        break;
    case SYNTAX: driver->assembly.syntax = value; break;
    case STRIP_UNDERSCORE: driver->assembly.strips_underscore = true; break;
    case LIBRARY: add_input(c, (Input){value, .kind = INPUT_LIBRARY}); break;
    case LIBRARY_FOLDER: vec_push(c->arena, &driver->library_folders, value); break;
    case DEPENDENCY_FILE: driver->dependency_file = value; break;
    case MERGE: driver->is_whole_program = true; break;
    case NO_MERGE: driver->is_whole_program = false; break;
    case FUNCTION_SECTIONS: driver->separates_functions = !strstr(flag, "-fno-"); break;
    case DATA_SECTIONS: driver->separates_data = !strstr(flag, "-fno-"); break;
    case GATHERING: driver->compile.leaves_variables_apart = strstr(flag, "-fno-") != NULL; break;
    case NO_LIBRARY: driver->without_library = true; break;
    case NO_START_FILES: driver->script->omits_start_files = true; break;
    case BARE_METAL: driver->script->places = true; break;
    case HOST_CALLS: driver->script->calls_host = true; break;
    case RUNNABLE: driver->is_runnable = true; break;
    case FOR_LINKER: vec_push(c->arena, &c->linker_words, flag); break;
    case LINKER_WORD: add_linker_word(c, value); break;
    case LINKER_WORDS:
        for (char *rest = arena_printf(c->arena, "%s", value); rest && *rest;)
            add_linker_word(c, strsep(&rest, ","));
        break;
    case REMARKS: driver->remarks = value; break;
    case DEBUGGING: debug_options_take(c->arena, driver, flag); break;
    case PROFILE:
        if (*value != '=' || !value[1])
            fail(NOWHERE, "-fprofile-use needs a file, as in -fprofile-use=FILE");
        driver->compile.profile = profile_read(c->arena, value + 1);
        break;
    case DUMP: vec_push(c->arena, &driver->compile.dump, value); break;
    case FORCE: vec_push(c->arena, &driver->compile.force, value); break;
    case WHY: vec_push(c->arena, &driver->compile.why, value); break;
    case PICK: vec_push(c->arena, &driver->compile.pick, value); break;
    case ENERGY: driver->compile.saves_energy = !strstr(flag, "-fno-"); break;
    case NO_COMPACT: vec_push(c->arena, &driver->compile.skip, "compact"); break;
    case SKIP: vec_push(c->arena, &driver->compile.skip, value); break;
    case PASSES: driver->compile.passes = value; break;
    case PASS_LIMIT:
        driver->compile.pass_limit = (int)arguments_number(option->name, value, 0, INT_MAX);
        break;
    case INTERRUPT_LATENCY:
        driver->compile.interrupt_latency = (int)arguments_number(option->name, value, 1, INT_MAX);
        break;
    case CHECK_IR: driver->compile.check_ir = true; break;
    case VERBOSE: driver->verbose = true; break;
    case HELP: fputs(cc_help, stdout); exit(EXIT_SUCCESS);
    case VERSION: fputs(cc_version, stdout); exit(EXIT_SUCCESS);
    case QUESTION: c->question = flag; break;
    case IGNORED: break;
    case IGNORED_ALOUD:
        report(NOWHERE, "warning", "option %s is not supported, and does nothing", flag);
        break;
    case REFUSED: fail(NOWHERE, "%s is not supported: %s", flag, option->reason);
    }
}

static void add_file(Command *c, const char *path)
{
    bool is_c = !strcmp(path, "-") && !c->dialect;
    add_input(c, driver_input(path, is_c ? "c" : c->dialect));
}

static void read_words(Command *c, StringVec flags)
{
    const char **words = NEW_ARRAY(c->arena, const char *, flags.count + 1);
    vec_each (flag, &flags)
        words[flag_index] = flag;
    for (const char **word = words; word < words + flags.count; word++) {
        if (**word != '-' || !strcmp(*word, "-")) {
            add_file(c, *word);
        } else {
            const Option *option = find_option(*word);
            apply(c, option, take_value(option, &word));
        }
    }
}

static void exit_if_only_asked(const Command *c)
{
    if (c->question)
        exit(puts(cc_answer(c->question, &c->machine)) < 0);
    if (c->driver.verbose && !c->driver.inputs.count && !c->linker_words.count)
        exit(fputs(cc_version, stderr) < 0);
}

DriverOptions cc_read_flags(Arena *arena, StringVec flags, const Machine *m)
{
    Command c = {
        .arena = arena,
        .machine = {.arena = arena},
        .driver = {.stage = STAGE_PROGRAM,
                   .script = script_new(arena),
                   .compile = {.pass_limit = -1, .check_ir = getenv("STRETTO_CHECK_IR")}},
    };
    read_words(&c, response_files_expand(arena, flags));
    exit_if_only_asked(&c);
    script_parse_options(c.driver.script, c.linker_words);
    debug_options_finish(arena, &c.driver);
    if (c.lists_dependencies && c.driver.dependency_file)
        c.driver.output = c.driver.dependency_file;
    c.driver.machine = m = m ? m : arguments_machine(&c.machine);
    if (c.vendor_dialect && (!m->dialect || strcasecmp(c.vendor_dialect, m->dialect) != 0))
        fail(NOWHERE, "%s has no dialect '%s'", m->name, c.vendor_dialect);
    c.driver.has_vendor_keywords = c.vendor_dialect;
    return c.driver;
}

int command_cc(Arena *arena, int argc, char **argv)
{
    StringVec flags = {0};
    const char *name = basename(argv[0]), *end = strstr(name, "-" CC_PROGRAM);
    if (end)
        vec_push(arena, &flags, arena_printf(arena, "--machine=%.*s", (int)(end - name), name));
    for (int i = 1; i < argc; i++)
        vec_push(arena, &flags, argv[i]);
    DriverOptions driver = cc_read_flags(arena, flags, NULL);
    driver_run(arena, &driver);
    return 0;
}
