"""Links small scripts, and checks the symbols' addresses or the message.

The expected addresses of TI's form are those of the examples in chapter 8 of SPRU186X, where a
case names one, and otherwise follow from its text.
"""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

STRETTO = [os.environ.get("STRETTO", "stretto"), "cc", "--machine=magnolia", "-nostdlib"]
failures = 0


def make_object(name, sections):
    """Each section is NAME, SIZE or NAME, SIZE, FLAGS; it starts with the symbol at_FILE_NAME."""
    lines = []
    for section, size, *flags in sections:
        label = f"at_{name}_" + re.sub(r"\W", "_", section.lstrip("."))
        kind = {"z": '"aw",@nobits', "w": '"aw",@progbits', "": '"a",@progbits'}["".join(flags)]
        lines += [f'.section "{section}",{kind}', f".global {label}", f"{label}: .space {size}"]
        lines[-1] += "" if flags == ["z"] else ", 0x11"
    Path(f"{name}.s").write_text("\n".join(lines) + "\n")
    subprocess.run([*STRETTO, "-c", f"{name}.s"], check=True)


def link(text, form, inputs):
    path = Path("s.cmd" if form == "ti" else "s.ld")
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("out").unlink(missing_ok=True)
    options = ["-Wl,-e,start,--defsym,start=0,--no-gc-sections,-Map,-", "-o", "out"]
    script = [path] if form == "ti" else ["-T", path]
    command = [*STRETTO, *options, *inputs.split(), *script]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def expect(holds, text, detail):
    global failures
    if not holds:
        failures += 1
        print(f"{text!r:.600}\n  {detail}")


def places(text, form="ti", inputs="a.o", contents=None, **wanted):
    result = link(text, form, inputs)
    found = {n: int(a, 16) for a, n in re.findall(r"^(\w{8})  (\S+)$", result.stdout, re.M)}
    wrong = {name: hex(found.get(name, -1)) for name in wanted if found.get(name) != wanted[name]}
    expect(not result.returncode and not wrong, text, f"{wrong} {result.stderr}")
    if contents and not result.returncode:
        image = subprocess.check_output([STRETTO[0], "image", "out", "-o", "-"])
        expect(image.hex().startswith(contents), text, image.hex()[:200])


def refuses(text, message, form="ti", inputs="a.o"):
    result = link(text, form, inputs)
    is_clean = result.returncode == 1 and not Path("out").exists()
    expect(is_clean and message in result.stderr, text, result.stderr)


MEMORY = "MEMORY { A: o = 0x1000, l = 0x100  B: o = 0x2000, l = 0x1000 }\n"
REGIONS = "MEMORY { A : o = 0x1000, l = 0x100  B : o = 0x2000, l = 0x1000 }\n"
SUBSECTIONS = """SECTIONS {
    islands: {*(europe:south:malta) *(europe:north:iceland)} > 0x1000
    europe:north:finland : {} > 0x2000
    europe:north : {} > 0x3000 }"""
OVERLAYS = """SECTIONS { UNION: run = A, LOAD_SIZE(load_size), RUN_SIZE(run_size) {
    .one: load = B, LOAD_START(first), RUN_END(end_one), table(t)
    .two: load = B, LOAD_START(second) }
    .zero: type = NOINIT > B (HIGH), START(zero) }
    twice = 2 * run_size; twice += 1;"""
GNU = """SECTIONS { . = 0x1000; .one : AT(0x8000) { first = .; KEEP(*(SORT(.one))) LONG(last) }
    /DISCARD/ : { *(.two) } .zero (NOLOAD) : ALIGN(0x100) { *(.zero) } last = .; }
    size = DEFINED(given) ? given : SIZEOF(.one); PROVIDE(unwanted = nowhere);"""


def ti_form():
    # Examples 8-6 and 8-7
    ram = "MEMORY { RAM : origin = 0x0200, length = 0x0800 }\nSECTIONS { .bss : {} > RAM\n"
    high = ram + ".sysmem : {} > RAM .stack : {} > RAM "
    places(high + "(HIGH) }", inputs="h.o", at_h_bss=0x200, at_h_sysmem=0x470, at_h_stack=0x8C0)
    places(high + "}", inputs="h.o", at_h_bss=0x200, at_h_stack=0x470, at_h_sysmem=0x5B0)
    # Section 8.5.4.4
    places(
        SUBSECTIONS,
        inputs="e.o",
        at_e_europe_south_malta=0x1000,
        at_e_europe_north_iceland=0x1004,
        at_e_europe_north_finland=0x2000,
        at_e_europe_north_norway=0x3000,
        at_e_europe_south_spain=0x10000,
    )
    # Section 8.5.4.2.5
    power = (
        "MEMORY { P: o = 0x10020, l = 0x1000 } SECTIONS { .one: palign(power2) {} > P, SIZE(n) }"
    )
    places(power, at_a_one=0x10080, n=0x80)
    # Example 8-4
    places(
        "#define CACHE 0x1000\nMEMORY { F (RX): origin = 0 + CACHE length = 0x1200\n"
        "S (RW): origin = end(F) length = 0x1800 - size(F) } SECTIONS { .zero > (RW) }",
        at_a_zero=0x2200,
    )
    marks = {"load_size": 168, "run_size": 120, "first": 0x2000, "second": 0x2078}
    places(MEMORY + OVERLAYS, **marks, at_a_two=0x1000, end_one=0x1078, zero=0x2F60, twice=241)
    places(MEMORY + "SECTIONS { .one > A .zero > A | B }", at_a_one=0x1000, at_a_zero=0x2000)
    split = MEMORY + "SECTIONS { x { *(.one, .two, .zero) } >> A | B }"
    places(split, at_a_two=0x10A0, at_a_one=0x2000)
    places(MEMORY + "SECTIONS { .one: 0x1000 .two: > A, block(128) }", at_a_two=0x1080)
    places(MEMORY + "SECTIONS { GROUP 0x2100: { .two .one: align 64 } }", at_a_one=0x2140)
    places(MEMORY + "SECTIONS { .one > 0x1000 .two: 0x1000, type = DSECT }", at_a_two=0x1000)
    places(
        "MEMORY { PAGE 0: A: o=0x1000 l=0x100 PAGE 1: A: o=0x1000 l=0x100 }\n"
        "SECTIONS { .one > A PAGE 0 .zero: load = A, PAGE = 1 }",
        at_a_one=0x1000,
        at_a_zero=0x1000,
    )
    places(
        MEMORY + "SECTIONS { x > B { -l lib.a<h.o>(.stack) { SIZE(n) } *(.two) } }",
        inputs="a.o -u at_h_bss",
        n=0x140,
        at_a_two=0x2140,
    )
    # Section 8.5.10, and a region's fill
    places(
        "MEMORY { A: o = 0x1000, l = 0x200, f = 0xAABBCCDD }\n"
        "SECTIONS { x: { . += 6; a.o(.two) . = 56; } = 0x01020304 > 0x1004 }",
        contents="ddccbbaa" + "040302010403" + "11" * 48 + "0201",
    )
    # What is said of a group holds for its members, and the reverse.
    group = MEMORY + "SECTIONS { .zero > 0x2000 GROUP { .one .two"
    places(group + " } > 0x2000, type = DSECT }", at_a_one=0x2000, at_a_two=0x2078)
    places(group + " } > B, palign(power2), SIZE(n) }", at_a_one=0x2100, n=0x100)
    places(group + ": block(256) } > B }", at_a_two=0x2200)
    places(MEMORY + "SECTIONS { GROUP { .zero } > A, fill = 0x04030201 }", contents="01020304")
    places(MEMORY + "SECTIONS { .one: 0x1000 .two: block(128), run = A }", at_a_two=0x1080)
    places(
        "SECTIONS { all: { *(europe) } > 0x1000 europe:south > 0x2000 }",
        inputs="e.o",
        at_e_europe_north_norway=0x1000,
        at_e_europe_south_spain=0x2000,
    )
    # As Windows saves it
    text = "\ufeff" + (MEMORY + "/* c */ sections {\n\t.one: LOAD > B // d\n}").replace(
        "\n", "\r\n"
    )
    places(text, at_a_one=0x2000)
    Path("inner.cmd").write_text("a.o\ninner = GLOBAL;\n#ifdef LOCAL\n#error\n#endif\n")
    places("--define GLOBAL=14/2/* c */\n#define LOCAL\ninner.cmd\n" + MEMORY, inputs="", inner=7)
    places("--symbol_map=at_a_one=at_a_two\n" + MEMORY + "SECTIONS { .two > B }", at_a_one=0x2000)


def gnu_form():
    places(GNU, "gnu", first=0x1000, at_a_zero=0x1100, last=0x11A0, size=124, unwanted=None)
    places(GNU, "gnu", "a.o -Wl,--defsym=given=9", size=9, contents="11" * 120 + "a0110000")
    places(
        "SECTIONS { x 0x400 : { *lib.a:h.o(.stack) } }",
        "gnu",
        "-u at_h_bss lib.a",
        at_h_stack=0x400,
    )
    places(
        "MEMORY { R : o = 0x1020, l = 64K } SECTIONS {"
        " .none : ALIGN(256) { . = ALIGN(32); } > R .all : { *(.one) *(*) } > R }",
        "gnu",
        at_a_one=0x1020,
    )
    places("INPUT(a.o) sum = at_a_two - at_a_one;", "gnu", "", sum=120)


def errors():
    refuses(
        MEMORY + "SECTIONS { .one > A\n.zero > A }",
        "s.cmd:1:10: error: the region A overflows by 24 bytes: it has 256 for .zero (160), .one (120)",
    )
    refuses(
        REGIONS + "SECTIONS { .one : { *(.one) } > B AT> A\n.two : { *(.two .zero) } > A }",
        "the region A overflows by 72 bytes: it has 256 for the load image of .one (120), .two (208)",
        "gnu",
    )
    overlap = ".two (0x00001010 to 0x0000103f) overlaps .one (0x00001000 to 0x00001077)"
    refuses(MEMORY + "SECTIONS { .one > 0x1000 .two > 0x1010 }", overlap)
    refuses("SECTIONS { .one 0x1000 : { *(.one) } .two 0x1010 : { *(.two) } }", overlap, "gnu")
    Path("loop.cmd").write_text("loop.cmd")
    for text, message in [
        (MEMORY + "SECTIONS { .one > C }", "s.cmd:2:12: error: no MEMORY has a region C"),
        (MEMORY + "SECTIONS { .one > 0x5000 }", "0x00005000, which is in no region"),
        (MEMORY + "SECTIONS { .one > A, align 3 }", "a power of two"),
        ("MEMORY { A: o=0 l=16 B: o=8 l=16 }", "the region B overlaps A"),
        ("MEMORY { A: o=0 }", "the region A has no length"),
        (
            "#define X\n\n--relocatable",
            "s.cmd:3:1: error: the linker option '--relocatable' is not",
        ),
        (
            "--define=A\n#if 0\n--define=B\n#endif\nECC { }",
            "s.cmd:5:1: error: ECC is not supported",
        ),
        ("SECTIONS {\u00a0.one }", "not a character beyond ASCII"),
        ("SECTIONS { .text:run > 0 }", "s.cmd:1:18: error: 'run' may be a property or a"),
        ('# inclde "x"', "an unknown directive"),
        ("-stack lots", "'-stack' needs a number"),
        ("-l absent.lib", "s.cmd:1:1: error: cannot find absent.lib"),
        ("loop.cmd", "deeper than the limit of 16"),
        ("SECTIONS { .one: {", "this '{' has no '}'"),
        ("SECTIONS { " + "GROUP { " * 300, "nested deeper than the limit of 200"),
    ]:
        refuses(text, message)
    for text, message in [
        ("\nPHDRS { }", "s.ld:2:1: error: PHDRS is not supported"),
        ("SECTIONS { OVERLAY : { } }", "OVERLAY is not supported"),
        ("sections { }", "expected a command such as MEMORY or SECTIONS"),
        ("#define STACK 0x100", "name a TI command file without -T"),
        ('ASSERT(1 > 2, "100%s wrong")', "s.ld:1:1: error: 100%s wrong"),
        ("a = b; b = a;", "undefined symbol 'b'"),
        ("a = 1 / (2 - 2);", "division by zero"),
        ("SECTIONS { .one : { *(.one) . = 8; } }", "'.' would move back by 112 bytes"),
        ("SECTIONS { .one : { . += SIZEOF(.one) + 4; } }", "still change after 32 passes"),
        ("SECTIONS { .one : { *(.one) . += 1024M; } }", "exceed the limit of 256 MiB"),
        ("SECTIONS { .one 0xfffffff0 : { *(.one) } }", "4 GiB"),
        ("INCLUDE s.ld", "nested deeper than the limit of 16"),
        ("a = " + "(" * 300, "nested deeper than the limit of 200"),
        ("a = 1;" * 100001, "more than the limit of 100000"),
        (" " * (5 << 20), "limit of 4 MiB"),
    ]:
        refuses(text, message, "gnu")
    refuses(REGIONS, "cannot both have MEMORY or SECTIONS", "gnu", "a.o inner2.cmd")


def damaged(count):
    """Whatever is cut from a script or put in, the linker ends with 0 or 1."""
    rng = random.Random(1)
    samples = [(MEMORY + OVERLAYS, "ti"), (MEMORY + SUBSECTIONS, "ti"), (REGIONS + GNU, "gnu")]
    extras = '( ) { } > >> | = , ; : . * - 0 0xffffffff 0x80000000 " /* GROUP UNION A B'.split()
    extras += "fill=1 palign(8) type=COPY (NOLOAD) table(BINIT) run load HIGH AT> -stack".split()
    for _ in range(count):
        text, form = rng.choice(samples)
        words = re.findall(r"[\w.]+|\s+|.", text)
        for _ in range(rng.randrange(1, 3)):
            at = rng.randrange(len(words))
            words[at : at + rng.randrange(3)] = [" ", rng.choice(rng.choice([words, extras])), " "]
        result = link("".join(words), form, "a.o e.o")
        is_clean = result.returncode in (0, 1) and Path("out").exists() != result.returncode
        expect(is_clean, "".join(words), result.stderr)


make_object("a", [(".one", 120), (".two", 48), (".zero", 160, "z")])
make_object("h", [(".bss", 0x270, "z"), (".sysmem", 0x120, "z"), (".stack", 0x140, "z")])
places_in_europe = "north:norway north:finland north:iceland south:spain south:malta"
make_object("e", [(f"europe:{name}", 4) for name in places_in_europe.split()])
subprocess.run(["llvm-ar", "rc", "lib.a", "h.o"], check=True)
Path("inner2.cmd").write_text(MEMORY)
ti_form()
gnu_form()
errors()
damaged(int(sys.argv[1]))
sys.exit(failures > 0)
