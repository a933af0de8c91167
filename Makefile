# `make` leaves ./mrsql; everything else that is generated goes to $(BUILD). `make help` lists the targets.
BUILD ?= build
BINARY ?= mrsql
CFLAGS ?= -O2 -g1
CXXFLAGS ?= $(CFLAGS)

FOLDERS := base grammar formats udf planner runtime cluster cli
SOURCES := $(wildcard $(FOLDERS:%=%/*.c) $(FOLDERS:%=%/*/*.c) base/*.cc)
GENERATED := $(if $(wildcard grammar/parser.y),$(BUILD)/grammar/parser.c $(BUILD)/grammar/lexer.c)
OBJECTS := $(patsubst %,$(BUILD)/%.o,$(basename $(SOURCES))) $(GENERATED:.c=.o)

DRAGONBOX := $(patsubst %/dragonbox/dragonbox.h,-isystem %,$(wildcard /usr/include/dragonbox-*/dragonbox/dragonbox.h))
# -fno-delete-null-pointer-checks makes NULL an ordinary address, so that `items + count` is defined when empty.
PROJECT_FLAGS := -I. -I$(BUILD) -D_GNU_SOURCE -pthread -Wall -Wextra -fno-strict-aliasing -fno-math-errno \
	-fno-delete-null-pointer-checks -ffp-contract=off -ftree-vectorize \
	$(if $(findstring clang,$(CC)),,-fvect-cost-model=dynamic)

# Loading shared libraries is most of a small query's time, so those that have an archive are linked in.
# `make LINKAGE=dynamic` is for systems without the archives.
LINKAGE ?= static
LIBRARIES := -Wl,-B$(LINKAGE) -lpcre2-8 -lzstd -lbz2 -llzma -lutf8proc -ledit -ltinfo -lbsd -lmd \
	-Wl,-Bdynamic -lisal -lm

# A make of its own, on every core unless -j was given.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

$(BINARY): $(OBJECTS)
	$(CC) $(CFLAGS) -pthread $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) -std=gnu11 $(PROJECT_FLAGS) -Wno-unused-parameter -Wno-unused-variable $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fno-exceptions -fno-rtti $(PROJECT_FLAGS) $(DRAGONBOX) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/grammar/parser.c $(BUILD)/grammar/parser.h &: grammar/parser.y
	@mkdir -p $(@D)
	lemon -q -c -d$(@D) $<
	@touch $(BUILD)/grammar/parser.h

$(BUILD)/grammar/lexer.c: grammar/lexer.re
	@mkdir -p $(@D)
	re2c -W -o $@ $<

# Nothing reads the floating-point exception flags, and gcc vectorises floor() and its like only if told so.
$(BUILD)/udf/scalar/rounding.o $(BUILD)/base/usual_digits.o: PROJECT_FLAGS += -fno-trapping-math
$(BUILD)/udf/prelude.o: udf/prelude.sql udf/hive.sql
$(filter $(BUILD)/grammar/%,$(OBJECTS)): | $(filter %/parser.c,$(GENERATED))
$(OBJECTS) $(GENERATED): | $(BUILD)/packages-found

$(BUILD)/packages-found:
	@CC='$(CC)' CXX='$(CXX)' mk/packages check build
	@mkdir -p $(@D) && touch $@

demo: ## Install missing packages, build, and run the examples
	@mk/packages install build
	@+$(SUBMAKE) -s $(BINARY)
	@MRSQL=$(abspath $(BINARY)) examples/run

bench: ## Race the peers; BENCH holds arguments for bench/run
	@mk/packages install build bench
	@+$(SUBMAKE) -s $(BINARY)
	bench/run $(BENCH)

clean: ## Remove everything that was generated
	rm -rf $(BUILD) $(BINARY)

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1:/p' Makefile mk/*.mk | awk -F: '{ printf "%-18s%s\n", $$1, $$2 }'

.PHONY: demo bench clean help
.DELETE_ON_ERROR:
include $(wildcard mk/*.mk)
-include $(OBJECTS:.o=.d)
