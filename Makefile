# The everyday commands. CMake does the building.

# `make INSTALL_PACKAGES=true` leaves the system's packages alone.
INSTALL_PACKAGES ?= scripts/install-packages

C_FILES = $(shell git ls-files 'src/*.[ch]' 'runtime/*.[ch]' 'runtime/*.cpp')
PYTHON_FILES = $(shell git grep -lE '^\#!.*python3' -- ':!tests'; git ls-files '*.py' ':!tests')
SHELL_FILES = $(shell git grep -lE '^\#!/bin/(ba)?sh' -- ':!*.test')
# Between them these four reach all of the code.
SANITIZED_MACHINES = magnolia c674x hexagon sc140
RUFF = build/ruff/bin/ruff

.PHONY: all test test-all sanitize sanitize-all lint format install clean

all:
	@$(INSTALL_PACKAGES) build
	@test -f build/build.ninja || cmake -G Ninja -B build
	@cmake --build build

test: all
	@$(INSTALL_PACKAGES) test
	STRETTO_SAMPLE=2 STRETTO_SAMPLE_O3=1 ctest --test-dir build --verbose

test-all: all
	@$(INSTALL_PACKAGES) test
	ctest --test-dir build --verbose

sanitize: export LIT_FILTER_OUT = $(shell paste -sd '|' tests/slow-when-sanitized.txt)
sanitize sanitize-all: all
	@$(INSTALL_PACKAGES) test
	cmake -G Ninja -B build-sanitize -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1' \
	    -DSTRETTO_SANITIZE=ON -DSTRETTO_RUNTIME=$(CURDIR)/build/share/stretto/runtime
	cmake --build build-sanitize
	STRETTO_TEST_MACHINES='$(SANITIZED_MACHINES)' STRETTO_SAMPLE=1 \
	    ctest --test-dir build-sanitize --verbose

lint: all $(RUFF)
	@$(INSTALL_PACKAGES) lint
	@clang-format-22 --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	$(RUFF) check .
	mypy --strict --scripts-are-modules $(sort $(PYTHON_FILES))
	git ls-files 'src/*.c' | xargs -n 4 -P "$$(nproc)" clang-tidy-22 -p build --quiet

format: $(RUFF)
	@$(INSTALL_PACKAGES) lint
	@clang-format-22 -i $(C_FILES)
	$(RUFF) format .

# Debian 12 has no ruff.
$(RUFF):
	micromamba create -y -q -p $(CURDIR)/build/ruff -c conda-forge ruff=0.16

# Benchmarks and campaigns; docs/testing.md describes them. ARGS goes to the script.
.PHONY: demo bench versus-gcc record speed clusters torture csmith loops configurations soak real-code
.PHONY: llvm-mc wraps addressing edges grids lanes scatters fixed basic-operators
.PHONY: optimal transformations applications scaling
.PHONY: compact eabi gcc-torture gnu-as gnu-as-compiled host-compiler campaign-tools tsvc compile-time
.PHONY: linker-scripts hexagon-packets hexagon-forms hexagon-abi clang-torture
CAMPAIGN = tests/campaigns/campaign.py

host-compiler: all
	@$(INSTALL_PACKAGES) host

campaign-tools: all
	@$(INSTALL_PACKAGES) test campaigns

optimal: all
	@bench/optimal.py $(ARGS)

.PHONY: energy growth tables
demo: all
	@PATH="$(CURDIR)/build:$$PATH" examples/demo $(ARGS)

record clusters transformations energy growth tables: host-compiler
	@bench/$@.py $(ARGS)

.PHONY: banks offsets
banks offsets: host-compiler
	@bench/memory.py $@-

compile-time: campaign-tools
	@bench/compile_time.py $(ARGS)

speed: campaign-tools
	@bench/speed.py $(ARGS)

scaling: all
	@bench/scaling.py $(ARGS)

versus-gcc: host-compiler
	@bench/gcc.py $(ARGS)

bench: host-compiler
	@bench/levels.py $(ARGS)
	@$(if $(ARGS),,$(MAKE) --no-print-directory applications)

applications: campaign-tools
	@bench/applications.py $(ARGS)

torture: campaign-tools
	$(CAMPAIGN) torture --seed=0 $(if $(filter -O%,$(ARGS)),,-O0 -O2 -O3) $(ARGS)

scatters: campaign-tools
	$(CAMPAIGN) scatters --machine=magnolia --set watch_entries=16 --force=speculation -O2 -O3 $(ARGS)

grids: campaign-tools
	$(CAMPAIGN) grids --force=all $(if $(filter -O%,$(ARGS)),,-O3) $(ARGS)

lanes: campaign-tools
	$(CAMPAIGN) lanes -O3 $(ARGS)

csmith loops fixed: campaign-tools
	$(CAMPAIGN) $@ $(ARGS)

edges: campaign-tools
	$(CAMPAIGN) edges -O3 $(if $(filter --force%,$(ARGS)),,--force=all) $(ARGS)

wraps: campaign-tools
	$(CAMPAIGN) wraps $(ARGS)

addressing: host-compiler
	bench/addressing.py $(ARGS)

configurations: campaign-tools
	$(CAMPAIGN) loops csmith torture --configurations=drawn $(ARGS)

soak: campaign-tools
	$(CAMPAIGN) loops csmith torture --configurations=both --minutes=20 $(ARGS)

basic-operators: all
	tests/fixed/Inputs/operators.py $(ARGS)

.PHONY: conversion conversions
conversion: host-compiler
	@bench/conversion.py $(ARGS)

conversions: campaign-tools
	tests/campaigns/conversions.py $(ARGS)

tsvc: campaign-tools
	tests/campaigns/tsvc.py $(ARGS)

real-code: campaign-tools
	tests/campaigns/real_code.py $(ARGS)

hexagon-forms: campaign-tools
	tests/object/Inputs/versus_llvm_mc.py --scale 25 $(ARGS)

llvm-mc: all
	tests/campaigns/clang_versus_llvm_mc.py $(ARGS)

hexagon-packets: campaign-tools
	tests/campaigns/packets_versus_qemu.py $(ARGS)

linker-scripts: all
	tests/campaigns/scripts_versus_ld.py $(ARGS)

gnu-as: all
	tests/campaigns/versus_gnu_as.py $(ARGS)

compact: all
	tests/campaigns/compact_versus_objdump.py $(ARGS)

gnu-as-compiled: all
	tests/campaigns/compiled_versus_gnu_as.py $(ARGS)

eabi: campaign-tools
	tests/campaigns/with_gcc.py helpers signatures $(ARGS)

gcc-torture: campaign-tools
	tests/campaigns/with_gcc.py torture $(ARGS)

hexagon-abi: campaign-tools
	tests/campaigns/with_clang.py helpers signatures $(ARGS)

clang-torture: campaign-tools
	tests/campaigns/with_clang.py torture $(ARGS)

.PHONY: fuzz
fuzz: all
	@$(INSTALL_PACKAGES) fuzz
	tests/fuzz/fuzz.py $(ARGS)

.PHONY: gdb
gdb: all
	@$(INSTALL_PACKAGES) test
	gdb=$$(scripts/build-gdb) && /usr/lib/llvm-22/bin/lit -v --param "gdb=$$gdb" tests/gdb

.PHONY: slurm sweep study
slurm: all
	@$(INSTALL_PACKAGES) test slurm
	scripts/with-slurm /usr/lib/llvm-22/bin/lit -v --param slurm tests/explore/slurm.test

sweep: all
	@$(INSTALL_PACKAGES) slurm
	@scripts/with-slurm bench/sweep.py $(ARGS)

study: all
	@bench/study.py $(ARGS)

install: all
	cmake --install build $(if $(PREFIX),--prefix "$(subst ~/,$(HOME)/,$(PREFIX))")

.PHONY: deb install-check
deb: all
	@$(INSTALL_PACKAGES) deb
	cd build && cpack

install-check: all
	@$(INSTALL_PACKAGES) test install-check
	/usr/lib/llvm-22/bin/lit -v --param slow tests/install
	tests/install/check $(ARGS)

clean:
	rm -rf build build-sanitize
