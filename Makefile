# `make` leaves ./mrsql; everything else that is generated goes to $(BUILD).
BUILD ?= build
BINARY ?= mrsql
CFLAGS ?= -O2 -g1
CXXFLAGS ?= $(CFLAGS)

FOLDERS := base grammar formats udf planner runtime cluster cli
SOURCES := $(wildcard $(FOLDERS:%=%/*.c) $(FOLDERS:%=%/*/*.c) base/*.cc)
GENERATED := $(if $(wildcard grammar/parser.y),$(BUILD)/grammar/parser.c $(BUILD)/grammar/lexer.c)
OBJECTS := $(patsubst %,$(BUILD)/%.o,$(basename $(SOURCES))) $(GENERATED:.c=.o)

DRAGONBOX := $(patsubst %/dragonbox/dragonbox.h,-isystem %,$(wildcard /usr/include/dragonbox-*/dragonbox/dragonbox.h))
PROJECT_FLAGS := -I. -I$(BUILD) -D_GNU_SOURCE -pthread -Wall -Wextra -fno-strict-aliasing -fno-math-errno \
	-ffp-contract=off -ftree-vectorize $(if $(findstring clang,$(CC)),,-fvect-cost-model=dynamic)
LIBRARIES := -lpcre2-8 -lisal -lzstd -lbz2 -llzma -lutf8proc -ledit -lm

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
	lemon -q -d$(@D) $<
	@touch $(BUILD)/grammar/parser.h

$(BUILD)/grammar/lexer.c: grammar/lexer.re
	@mkdir -p $(@D)
	re2c -W -o $@ $<

$(filter $(BUILD)/grammar/%,$(OBJECTS)): | $(filter %/parser.c,$(GENERATED))

clean:
	rm -rf $(BUILD) $(BINARY)

.PHONY: clean
-include $(OBJECTS:.o=.d)
