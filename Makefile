# `make demo` runs a scenario and `make test` runs the tests. Each installs the Debian packages that it needs.

SQUALL := .build/release/squall
LIBRARIES := pkg-config duktape-dev libexpat1-dev libicu-dev libpcap-dev libssl-dev libyaml-dev zlib1g-dev
VENV := .build/venv
# The dataBridges libraries need an old python-socketio, and the other tests a current one.
BRIDGES_VENV := .build/venv-databridges
# Where CouchDB is, or is to be installed. Without it and without micromamba, its tests are skipped.
COUCHDB ?= .build/couchdb
HAS_COUCHDB := $(wildcard $(COUCHDB))$(shell command -v micromamba)
SKIPPED := Skipped Tests/Interop/test_couchdb_*.py, which need CouchDB 3. To run them, install micromamba, \
	or give the folder of an installed CouchDB: make test COUCHDB=FOLDER
PREFIX ?= /usr/local
# Nothing is built if SQUALL names a program, or if there is no Swift on the path, as under sudo.
PROGRAM := $(if $(and $(filter file,$(origin SQUALL)),$(shell command -v swift)),build)
FUZZER := .build/fuzz/release/Fuzzer
FUZZING := -Xcc -fsanitize=address -Xswiftc -sanitize=fuzzer,address \
	$(addprefix -Xswiftc ,-enable-testing -assert-config Debug -use-ld=lld)
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $$($(FUZZER))
SOAK_SCENARIOS ?= 4000
SWIFTFLAGS ?=
# The functions of the Swift runtime that Sources/System/CCounting stands in for.
WRAPPED := retain release retain_n release_n allocObject deallocObject deallocClassInstance
# With the runtime linked in, the program needs no toolchain. Optimising across modules at link time saves a tenth.
# Exclusive access is checked by the debug build that the tests run.
# Debug information would make the build take half as long again.
# Without type layouts, optionals and tuples are copied by code of their own, and not through the runtime's tables.
LINKING ?= -debug-info-format none --static-swift-stdlib --experimental-lto-mode full -Xswiftc -use-ld=lld \
	-Xswiftc -enforce-exclusivity=unchecked -Xcc -momit-leaf-frame-pointer \
	-Xswiftc -Xfrontend -Xswiftc -disable-type-layout \
	$(foreach name,$(WRAPPED),-Xlinker --wrap=swift_$(name))

# Installs those of the packages $(1) that are missing. Without dpkg, they are the user's to provide.
define install
	@command -v dpkg-query >/dev/null || exit 0; \
	missing=$$(for name in $(1); do \
		dpkg-query -W -f='$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || printf '%s ' $$name; done); \
	[ -n "$$missing" ] || exit 0; \
	[ "$$(id -u)" = 0 ] && sudo= || sudo=sudo; \
	echo "Installing $$missing"; \
	$$sudo apt-get update -qq && \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing
endef

.PHONY: demo build install uninstall package test interop couchdb fuzz soak lint format reference sample studies clean
BENCHMARKS := calls capture check defects deliveries explore failover fanout hold mesh scale sweep sync
.PHONY: bench hold $(BENCHMARKS:%=bench-%)
.NOTPARALLEL:

demo: build
	$(SQUALL) run Scenarios/server-restart.yaml --pcap --trace

build:
	$(call install,$(LIBRARIES))
	swift build -c release --product squall $(LINKING) $(SWIFTFLAGS)

install: $(PROGRAM)
	Packaging/install '$(SQUALL)' '$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))'

uninstall:
	Packaging/install --undo '$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))'

package: $(PROGRAM)
	$(call install,dpkg-dev)
	Packaging/debian '$(SQUALL)' .build

# The interop tests mostly wait, so the other tests are built meanwhile.
test: build
	$(call install,libxml2-utils cmark-gfm)
	nice -n 19 swift build --build-tests $(SWIFTFLAGS) & builder=$$!; \
		$(MAKE) --old-file build interop; status=$$?; wait $$builder && exit $$status
	SQUALL_RELEASE=$(abspath $(SQUALL)) swift test --skip-build $(SWIFTFLAGS)
	$(if $(HAS_COUCHDB),,@echo '$(SKIPPED)')

# Real SDKs, CouchDB, sockets and TLS against the release binary, all on loopback.
interop: build $(VENV)/sdks $(BRIDGES_VENV)/sdks $(if $(HAS_COUCHDB),couchdb)
	$(call install,tshark tcpdump openssl curl chromium slurm-wlm munge libnss-wrapper valgrind dpkg-dev man-db zsh fish git)
	COUCHDB=$(abspath $(COUCHDB)) $(VENV)/bin/python -B -m unittest discover --start-directory Tests/Interop
	$(if $(HAS_COUCHDB),,@echo '$(SKIPPED)')

couchdb: | $(COUCHDB)

# Optimised, but with a debug build's checks of unsafe pointers. A finding is left in .build/fuzz/findings.
fuzz:
	$(call install,$(LIBRARIES))
	SQUALL_FUZZ=1 swift build -c release --scratch-path .build/fuzz --product Fuzzer $(FUZZING) $(SWIFTFLAGS)
	@targets="$(FUZZ_TARGETS)" && for target in $$targets; do \
		mkdir -p .build/fuzz/corpus/$$target .build/fuzz/findings; log=.build/fuzz/$$target.log; \
		if $(FUZZER) $$target .build/fuzz/corpus/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
			-artifact_prefix=.build/fuzz/findings/$$target- 2>$$log && grep -q 'DONE *cov:' $$log; \
		then echo "$$target: $$(grep ^Done $$log)"; else echo "$$target: FAILED, see $$log"; failed=1; fi; \
	done && [ -z "$$failed" ]

# A scenario that fails is left in .build/soak.
soak:
	$(call install,$(LIBRARIES))
	swift build -c release --scratch-path .build/soak --product soak -debug-info-format none $(SWIFTFLAGS)
	cd .build/soak && release/soak runs $(SOAK_SCENARIOS) && release/soak captures $(SOAK_SCENARIOS)

lint: $(VENV)/bin/ruff
	swift format lint --strict --recursive --parallel Package.swift Sources Tests
	$(VENV)/bin/ruff check --no-cache Tests

format:
	swift format --in-place --recursive --parallel Package.swift Sources Tests

# A missed target does not keep the others from being measured.
bench:
	$(MAKE) --keep-going $(BENCHMARKS:%=bench-%)

$(BENCHMARKS:%=bench-%): bench-%: build
	$(call install,python3 $(TOOLS))
	python3 -B Tests/Benchmarks/$*.py $(PROGRAMS)

PROGRAMS = $(SQUALL)
bench-check: TOOLS = tshark
bench-deliveries bench-scale: TOOLS = valgrind binutils
bench-fanout: PROGRAMS = $(SQUALL) .build/ns3-fanout
bench-fanout: .build/ns3-fanout
bench-hold: PROGRAMS = .build/release/hold .build/ns3-hold
bench-hold: hold .build/ns3-hold

hold:
	swift build -c release --product hold $(LINKING) $(SWIFTFLAGS)

reference: build
	for page in docs/reference/*.md; do $(SQUALL) explain $$(basename $$page .md) --markdown >$$page || exit; done

sample: build
	$(SQUALL) run Scenarios/server-restart.yaml --out .build/sample
	cp .build/sample/report.json .build/sample/junit.xml .build/sample/*.md .build/sample/*.csv Reports/sample/

# Some points of a study fail on purpose, which is status 1.
studies: build
	for study in load mesh storm; do \
		$(SQUALL) sweep Reports/$$study/$$study.yaml --out .build/studies/$$study || [ $$? = 1 ] || exit; \
		cp .build/studies/$$study/sweep.csv Reports/$$study/ || exit; \
	done

clean:
	rm -rf .build

$(COUCHDB):
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge 'couchdb=3.3'

.build/ns3-%: Tests/Benchmarks/ns3-%.cc
	$(call install,g++ python3 libns3-dev libgsl-dev libsqlite3-dev)
	g++ -O2 -std=c++17 $< -o $@ -lns3-core -lns3-network -lns3-internet -lns3-point-to-point

$(VENV)/pyvenv.cfg $(BRIDGES_VENV)/pyvenv.cfg:
	$(call install,python3-venv)
	python3 -m venv $(@D)

$(VENV)/sdks: Tests/Interop/requirements.txt | $(VENV)/pyvenv.cfg
$(BRIDGES_VENV)/sdks: Tests/Interop/databridges/requirements.txt | $(BRIDGES_VENV)/pyvenv.cfg
$(VENV)/sdks $(BRIDGES_VENV)/sdks:
	$(@D)/bin/pip install --quiet --requirement $^
	touch $@

$(VENV)/bin/ruff: | $(VENV)/pyvenv.cfg
	$(VENV)/bin/pip install --quiet 'ruff>=0.6,<1'
