# `make demo` runs a scenario and `make test` runs the tests. Each installs the Debian packages that it needs.

SQUALL := .build/release/squall
LIBRARIES := pkg-config duktape-dev libexpat1-dev libicu-dev libpcap-dev libseccomp-dev libssl-dev libyaml-dev zlib1g-dev
VENV := .build/venv
# The dataBridges libraries need an old python-socketio, and the other tests a current one.
BRIDGES_VENV := .build/venv-databridges
RUFF_VENV := .build/venv-ruff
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

# Debug information would make a build take half as long again.
# Exclusive access is checked by the debug build that the tests make.
RELEASE := -c release -debug-info-format none -Xswiftc -use-ld=lld -Xswiftc -enforce-exclusivity=unchecked
# With the runtime linked in, the program needs no toolchain. Optimising across modules at link time saves a tenth.
FASTEST := $(RELEASE) --static-swift-stdlib --experimental-lto-mode full
# The tests run optimised code that keeps a debug build's assertions, and so take a fraction of the time.
CHECKED := $(RELEASE) --scratch-path .build/checked $(addprefix -Xswiftc ,-enable-testing -assert-config Debug)
# Optimising a module takes five times as long as compiling it, and these do little work. See Package.swift.
COLD := $(addprefix Squall,Calibrate Commands Compare Explore Kit Programs Report Scenario Sweep Testing Workers)
CHECKED_SWIFT := SQUALL_UNOPTIMISED='$(COLD)' swift

PYTEST := PYTHONDONTWRITEBYTECODE=1 COUCHDB=$(abspath $(COUCHDB)) $(VENV)/bin/pytest -p no:cacheprovider -ra
# These interop tests keep a core busy, the longest first. The others mostly wait for real peers, by the wall clock.
BUSY_TESTS := $(wildcard $(patsubst %,Tests/Interop/test_%.py, \
	tutorial cost program* studies dissectors reports manual* check* pcapng schema linux))

# Installs those of the packages $(1) that are missing. Without dpkg, they are the user's to provide.
# Jobs take turns, since apt refuses to run twice at once.
define install
	@command -v dpkg-query >/dev/null || exit 0; \
	missing=$$(for name in $(1); do \
		dpkg-query -W -f='$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || printf '%s ' $$name; done); \
	[ -n "$$missing" ] || exit 0; \
	exec 9<Makefile && flock 9; \
	[ "$$(id -u)" = 0 ] && sudo= || sudo=sudo; \
	echo "Installing $$missing"; \
	$$sudo apt-get update -qq && \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing
endef

.PHONY: demo build install uninstall package test interop couchdb fuzz soak lint format documentation reference sample studies clean
.PHONY: libraries test-release test-tools checked-program checked-tests swift-tests busy-interop waiting-interop
BENCHMARKS := air calibrate calls capture check defects deliveries explore failover fanout findings fleet growth hold library \
	mesh programs routing scale sweep sync
.PHONY: bench bench-tcp hold steer $(BENCHMARKS:%=bench-%)

# The steps of testing run side by side. Anything else, such as a benchmark, runs alone.
ifeq ($(filter-out test interop couchdb lint,$(or $(MAKECMDGOALS),demo)),)
MAKEFLAGS += --jobs
else
.NOTPARALLEL:
endif

# It simulates with optimised code, but reads scenarios and captures and writes reports more slowly than `make build`.
demo: libraries
	SQUALL_UNOPTIMISED='$(COLD) SquallCheck' swift build --product squall $(RELEASE) $(SWIFTFLAGS)
	$(SQUALL) run Scenarios/server-restart.yaml --pcap --trace

build: libraries
	swift build --product squall $(FASTEST) $(SWIFTFLAGS)

libraries:
	$(call install,$(LIBRARIES))

install: $(PROGRAM)
	Packaging/install '$(SQUALL)' '$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))'

uninstall:
	Packaging/install --undo '$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))'

package: $(PROGRAM)
	$(call install,dpkg-dev)
	Packaging/debian '$(SQUALL)' .build

test: interop swift-tests

swift-tests: checked-tests waiting-interop
	nice -n 19 env $(CHECKED_SWIFT) test --skip-build $(CHECKED) $(SWIFTFLAGS)

# Real SDKs, CouchDB, sockets and TLS, all on loopback.
interop: waiting-interop busy-interop
	$(if $(HAS_COUCHDB),,@echo '$(SKIPPED)')

# For before a release: the program that ships gives a debug build's bytes, is clean under memcheck, and installs.
test-release: build test-tools $(VENV)/sdks
	SQUALL_RELEASE=$(abspath $(SQUALL)) $(PYTEST) $(patsubst %,Tests/Interop/test_%.py,tutorial cost installation)

waiting-interop: checked-program test-tools $(VENV)/sdks $(BRIDGES_VENV)/sdks $(if $(HAS_COUCHDB),couchdb)
	$(PYTEST) --numprocesses 4 --dist loadscope Tests/Interop $(BUSY_TESTS:%=--ignore=%)

# What runs beside the waiting tests gives way to them, so that their peers are not late.
busy-interop: checked-program test-tools $(VENV)/sdks $(BRIDGES_VENV)/sdks
	nice -n 19 env $(PYTEST) --numprocesses 3 --dist loadfile --no-loadscope-reorder $(BUSY_TESTS)

checked-tests: checked-program
	nice -n 19 env $(CHECKED_SWIFT) build --build-tests $(CHECKED) $(SWIFTFLAGS)

checked-program: libraries
	$(CHECKED_SWIFT) build --product squall $(CHECKED) $(SWIFTFLAGS)

test-tools: libraries
	$(call install,libxml2-utils cmark-gfm tshark tcpdump openssl curl chromium slurm-wlm munge libnss-wrapper \
		valgrind dpkg-dev man-db zsh fish git python3 nodejs node-ws golang-go nginx-light libnginx-mod-stream \
		redis-server)

couchdb: | $(COUCHDB)

# Optimised, but with a debug build's checks of unsafe pointers. A finding is left in .build/fuzz/findings.
fuzz: libraries
	SQUALL_FUZZ=1 swift build -c release --scratch-path .build/fuzz --product Fuzzer $(FUZZING) $(SWIFTFLAGS)
	@targets="$(FUZZ_TARGETS)" && for target in $$targets; do \
		mkdir -p .build/fuzz/corpus/$$target .build/fuzz/findings; log=.build/fuzz/$$target.log; \
		if $(FUZZER) $$target .build/fuzz/corpus/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
			-artifact_prefix=.build/fuzz/findings/$$target- 2>$$log && grep -q 'DONE *cov:' $$log; \
		then echo "$$target: $$(grep ^Done $$log)"; else echo "$$target: FAILED, see $$log"; failed=1; fi; \
	done && [ -z "$$failed" ]

# A scenario that fails is left in .build/soak.
soak: libraries
	swift build -c release --scratch-path .build/soak --product soak -debug-info-format none $(SWIFTFLAGS)
	cd .build/soak && release/soak runs $(SOAK_SCENARIOS) && release/soak captures $(SOAK_SCENARIOS)

# The page's files share one scope, so they are linted as one.
PAGE = Sources/Resources/Page
ESLINT = NODE_PATH=/usr/share/nodejs eslint --format unix

lint: $(RUFF_VENV)/bin/ruff $(VENV)/sdks
	$(call install,cppcheck eslint golang-go)
	swift format lint --strict --recursive --parallel Package.swift Sources Tests
	$(RUFF_VENV)/bin/ruff check --no-cache Adapters Tests
	$(VENV)/bin/mypy --strict --ignore-missing-imports --cache-dir=.build/mypy Adapters
	cppcheck --quiet --error-exitcode=1 --enable=warning,portability -D__x86_64__ Sources/System/CTracing \
		Tests/Benchmarks/LinuxTCP
	$(ESLINT) Tests/Programs
	cat $(PAGE)/Script/*.js | $(ESLINT) --stdin --stdin-filename $(PAGE)/joined.js
	go vet Tests/Programs/client.go

format:
	swift format --in-place --recursive --parallel Package.swift Sources Tests

# A missed target does not keep the others from being measured.
bench:
	$(MAKE) --keep-going $(BENCHMARKS:%=bench-%) bench-tcp

$(BENCHMARKS:%=bench-%): bench-%: build
	$(call install,python3 $(TOOLS))
	$(PYTHON) -B Tests/Benchmarks/$*.py $(PROGRAMS)

PROGRAMS = $(SQUALL)
PYTHON = python3
bench-calibrate: TOOLS = nodejs node-ws
bench-calibrate: PYTHON = $(VENV)/bin/python
bench-calibrate: $(VENV)/sdks
bench-check: TOOLS = tshark
bench-deliveries bench-fleet bench-scale: TOOLS = valgrind binutils
# EARLIER is release 0.1.0's program to compare with, and EARLIER_SCENARIOS its Scenarios/Explore.
bench-explore: PROGRAMS = $(SQUALL) $(EARLIER) $(EARLIER_SCENARIOS)
bench-scale: PROGRAMS = $(SQUALL) $(EARLIER)
bench-fanout: PROGRAMS = $(SQUALL) .build/ns3-fanout
bench-fanout: .build/ns3-fanout
bench-programs: PROGRAMS = $(SQUALL) $(VENV)/bin
bench-programs: $(VENV)/sdks
bench-findings: PROGRAMS = $(SQUALL) $(VENV)/bin $(BRIDGES_VENV)/bin
bench-findings: PYTHON = $(VENV)/bin/python
bench-findings: $(VENV)/sdks $(BRIDGES_VENV)/sdks
bench-growth: PROGRAMS = $(SQUALL) .build/steer/release/steer $(ROWS)
bench-growth: steer
bench-library: PROGRAMS = .build/steer/release/steer
bench-library: steer
bench-hold: PROGRAMS = .build/release/hold .build/ns3-hold
bench-hold: hold .build/ns3-hold

bench-tcp: build
	$(call install,python3)
	python3 -B Tests/Benchmarks/LinuxTCP/compare.py $(SQUALL)

hold: libraries
	swift build --product hold $(FASTEST) $(SWIFTFLAGS)

# As a package that depends on Squall builds it.
steer: libraries
	swift build --product steer -c release --scratch-path .build/steer $(SWIFTFLAGS)

documentation: libraries
	Packaging/documentation

reference: build
	for page in docs/reference/*.md; do $(SQUALL) explain $$(basename $$page .md) --markdown >$$page || exit; done

sample: build
	$(SQUALL) run Scenarios/server-restart.yaml --out .build/sample
	cp .build/sample/report.json .build/sample/junit.xml .build/sample/*.md .build/sample/*.csv Reports/sample/

# Some points of a study fail on purpose, which is status 1.
studies: build
	for study in deploy load mesh sizing storm; do \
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

$(VENV)/pyvenv.cfg $(BRIDGES_VENV)/pyvenv.cfg $(RUFF_VENV)/pyvenv.cfg:
	$(call install,python3-venv)
	python3 -m venv $(@D)

$(VENV)/sdks: Tests/Interop/requirements.txt | $(VENV)/pyvenv.cfg
$(BRIDGES_VENV)/sdks: Tests/Interop/databridges/requirements.txt | $(BRIDGES_VENV)/pyvenv.cfg
$(VENV)/sdks $(BRIDGES_VENV)/sdks:
	$(@D)/bin/pip install --quiet --requirement $^
	touch $@

$(RUFF_VENV)/bin/ruff: | $(RUFF_VENV)/pyvenv.cfg
	$(@D)/pip install --quiet 'ruff>=0.6,<1'
