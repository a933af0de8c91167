# Checks of the source itself.
LINTED := $(wildcard $(FOLDERS) tests examples bench docs mk packaging .ci)
C_FILES := $(shell find $(LINTED) -name '*.[ch]' -o -name '*.inc' -o -name '*.cc')
scripts_for = $(shell grep -rlE '^$(HASH)!.*\b($1)$$' $(LINTED) --exclude='*.*')
HASH := \#
SHELL_SCRIPTS = $(call scripts_for,sh|bash) $(wildcard packaging/*.bash)
PYTHON_FILES = $(shell find $(LINTED) -name '*.py') $(call scripts_for,python3)
TIDIED := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: ## Run every linter, and build with gcc and clang with warnings as errors
	@mk/packages install build test clang lint
	@+$(SUBMAKE) -s lint-quick
	@+$(call variant,gcc) CC=gcc CXX=g++ CFLAGS='-O2 -Werror' programs
	@+$(call variant,clang) $(CLANG) CFLAGS='-O2 -Werror' programs
	@+$(SUBMAKE) -s -k lint-tidy

lint-quick: ## The linters that need no build
	mk/check-imports
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck $(SHELL_SCRIPTS)
	flake8 $(PYTHON_FILES)
	for file in $(filter-out tests/%,$(PYTHON_FILES)); do \
		MYPYPATH=$$(dirname $$file) mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy $$file || exit; done

lint-tidy: $(TIDIED)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h %.inc,$(C_FILES)) | $(GENERATED)
	clang-tidy --quiet $< -- -std=gnu11 -I. -I$(BUILD) -Iudf -D_GNU_SOURCE 2>/dev/null
	@mkdir -p $(@D) && touch $@

format: ## Lay out the C code
	clang-format -i $(C_FILES)

.PHONY: lint lint-quick lint-tidy format
