# The tests, and the other builds that they run on. Each such build has a folder of its own under $(BUILD).
ENGINE_OBJECTS := $(filter-out $(BUILD)/cli/%,$(OBJECTS))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))
export MRSQL = $(abspath $(BINARY))

# $(call variant,NAME): a make that builds in that folder.
variant = $(SUBMAKE) -s BUILD=$(BUILD)/$1 BINARY=$(BUILD)/$1/mrsql
# Checking the type of a C++ function would need the C++ library, which is not linked.
CLANG := CC=clang CXX=clang++ CXXFLAGS='$$(CFLAGS) -fno-sanitize=function'
ADDRESS_FLAGS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# The sanitizers' fixed address ranges collide with the widest address randomisation.
INSTRUMENTED := MRSQL_INSTRUMENTED=1 setarch -R

$(UNIT_TESTS): %: %.o $(ENGINE_OBJECTS)
	$(CC) $(CFLAGS) -pthread $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(FUZZERS): %: %.o $(ENGINE_OBJECTS)
	$(CXX) $(CFLAGS) -fsanitize=fuzzer -pthread $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/tests/fuzz/sql_fuzz: LDFLAGS += -Wl,--wrap=source_open

test: ## Install missing packages, build, and run every test
	@mk/packages install build test
	@+$(SUBMAKE) -s check

programs: $(BINARY) $(UNIT_TESTS)

check: programs ## Run every test, installing nothing
	@tests/run $(UNIT_TESTS)

test-address: ## The tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@mk/packages install build test clang
	@+$(INSTRUMENTED) $(call variant,address) $(CLANG) CFLAGS='$(ADDRESS_FLAGS)' check

test-thread: ## The tests under ThreadSanitizer
	@mk/packages install build test clang
	@+$(INSTRUMENTED) $(call variant,thread) $(CLANG) CFLAGS='-O1 -g1 -fsanitize=thread' check

ARM := $(abspath $(BUILD))/aarch64
ARM_LIBRARIES := $(ARM)/root/usr/lib/aarch64-linux-gnu

$(ARM)/root:
	mk/fetch-libraries arm64 $@

$(ARM)/emulated: | $(ARM)/root
	printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu %s "$$@"\n' $(ARM)/mrsql >$@
	chmod +x $@

test-aarch64: ## The SQL tests on a cross build, with the NEON scanner, under qemu
	@mk/packages install build test aarch64
	@+$(SUBMAKE) -s $(ARM)/emulated
	@+$(call variant,aarch64) CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ CFLAGS='-O2 -Werror' \
		LDFLAGS='-L$(ARM_LIBRARIES) -Wl,-rpath,$(ARM_LIBRARIES)'
	MRSQL=$(ARM)/emulated tests/run_sql.py --with='-j 2 --simd neon'
	MRSQL=$(ARM)/emulated MRSQL_INSTRUMENTED=1 tests/run_cli.py $(wildcard tests/cli/test_scan*.py)

coverage: ## Line coverage of the tests, by file
	@mk/packages install build test coverage
	@+MRSQL_INSTRUMENTED=1 $(call variant,coverage) CFLAGS='-O0 --coverage -fprofile-update=atomic' check
	gcovr --exclude tests/ --exclude $(BUILD)/ --gcov-ignore-parse-errors --print-summary $(BUILD)/coverage

FUZZ ?= -max_total_time=600

fuzz: ## Fuzz each target for ten minutes, or as the libFuzzer flags in FUZZ say
	@mk/packages install build test clang
	@+$(INSTRUMENTED) $(call variant,fuzz) $(CLANG) CFLAGS='$(ADDRESS_FLAGS) -fsanitize=fuzzer-no-link' \
		$(patsubst $(BUILD)/%,run-$(BUILD)/fuzz/%,$(FUZZERS))

$(FUZZERS:%=run-%): run-%: %
	tests/fuzz/run $< $(FUZZ)

DUCKDB ?= $(abspath $(BUILD))/duckdb/bin/duckdb

$(abspath $(BUILD))/duckdb/bin/duckdb:
	micromamba create -q -y -p $(abspath $(BUILD))/duckdb --override-channels -c conda-forge 'duckdb-cli=1.5'

compare: $(BINARY) $(DUCKDB) ## Compare answers with those of DuckDB, from conda-forge unless DUCKDB names it
	for script in $$(find tests/compare -name "*.py" -executable); do DUCKDB=$(DUCKDB) $$script || exit; done

.PHONY: test programs check test-address test-thread test-aarch64 coverage fuzz compare
-include $(UNIT_TESTS:=.d) $(FUZZERS:=.d)
