# The real node and pool that the end-to-end tests mine against, pinned by their lock file.

COUNTERPARTS := build/counterparts
# Two add-ons are native. They are built against the headers of the Node.js that will load them.
NODE_PREFIX = $(shell node -p 'path.resolve(process.execPath, "../..")')
NODE_GYP = CFLAGS='-O0 -w' CXXFLAGS='-std=c++17 -O0 -w' MAKEFLAGS= \
           $(COUNTERPARTS)/node_modules/.bin/node-gyp rebuild --silent --nodedir=$(NODE_PREFIX)
LOCK_FILES := tests/counterparts/package.json tests/counterparts/package-lock.json
# Named for what was installed, so that a fresh checkout's dates cause no new install.
INSTALLED := $(COUNTERPARTS)/installed-$(firstword $(shell cat $(LOCK_FILES) | cksum))

.PHONY: counterparts
counterparts: $(INSTALLED) $(COUNTERPARTS)/eight_rounds.so

$(INSTALLED):
	@echo "Installing bcoin and foundation-stratum from npm into $(@D)"
	@mkdir -p $(@D)
	@rm -f $(@D)/installed-*
	@cp $(LOCK_FILES) $(@D)
	@cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@$(NODE_GYP) --directory=$(@D)/node_modules/bignum
	@$(NODE_GYP) --directory=$(@D)/node_modules/foundation-multi-hashing
	@touch $@

# The pool's BLAKE keeps its number of rounds in a variable, which preloading this overrides.
$(COUNTERPARTS)/eight_rounds.so:
	@mkdir -p $(@D)
	@echo 'int blake256_rounds = 8;' | $(CC) -shared -fPIC -xc - -o $@
