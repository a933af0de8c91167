# Installing, and the Debian package.
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*MRSQL_VERSION "\(.*\)"/\1/p' cli/help.h)
TOP = $(DESTDIR)$(PREFIX)

# Each is SOURCE:TARGET, with the target below the prefix.
INSTALLED_FILES := udf/mrsql_plugin.h:include/mrsql_plugin.h \
	packaging/mrsql.1:share/man/man1/mrsql.1 \
	packaging/completion.bash:share/bash-completion/completions/mrsql \
	packaging/completion.zsh:share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_mrsql

install: $(BINARY) ## Install under PREFIX (/usr/local), within DESTDIR if that is set
	install -D -m 755 $(BINARY) '$(TOP)/bin/mrsql'
	for pair in $(INSTALLED_FILES); do install -D -m 644 $${pair%:*} '$(TOP)'/$${pair#*:} || exit; done
	[ ! -f $(JAR) ] || install -D -m 644 $(JAR) '$(TOP)/share/mrsql/mrsql.jar'
	install -d '$(TOP)/share/pkgconfig' '$(TOP)/share/doc/mrsql'
	{ echo 'prefix=$(PREFIX)'; sed 's/@VERSION@/$(VERSION)/' packaging/mrsql.pc.in; } >$(BUILD)/mrsql.pc
	install -m 644 $(BUILD)/mrsql.pc '$(TOP)/share/pkgconfig'
	cp -R README.md CHANGELOG.md docs examples '$(TOP)/share/doc/mrsql'
	chmod -R a+rX '$(TOP)/share/doc/mrsql'

uninstall: ## Remove what `make install` put there
	for pair in $(INSTALLED_FILES); do rm -f '$(TOP)'/$${pair#*:}; done
	rm -f '$(TOP)/bin/mrsql' '$(TOP)/share/pkgconfig/mrsql.pc'
	rm -rf '$(TOP)/share/doc/mrsql' '$(TOP)/share/mrsql'

deb: $(BINARY) ## Build a Debian package in $(BUILD)
	@mk/packages check deb
	rm -rf $(BUILD)/deb
	@+$(SUBMAKE) -s install DESTDIR=$(BUILD)/deb/debian/mrsql PREFIX=/usr
	packaging/build-deb $(BUILD)/deb $(VERSION) $(BUILD)

test-install: ## Install from a fresh clone and from its package, and run the examples without the source
	@mk/packages install build test deb
	tests/install

.PHONY: install uninstall deb test-install
