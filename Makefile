# "make help" lists the targets.

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

# Every build but the race detector's is static, so that all of them share one set of compiled packages.
export CGO_ENABLED := 0
# No test may ask a cloud machine for its credentials.
export AWS_EC2_METADATA_DISABLED := true
# Property tests draw the same cases every time. RAPID_SEED=0 RAPID_CHECKS=5000 make test looks for new ones.
export RAPID_SEED ?= 1

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
BINDIR    ?= $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DISTFLAGS ?= -trimpath
PACKAGES  ?= ./...
TESTFLAGS ?=
LABELS    ?= !long
OUT       ?= lagrig-out/e2e
VULNDB    ?= https://vuln.go.dev

GO_BUILD     = go build -ldflags '-s -w -X github.com/lagrig/lagrig/internal/cli.version=$(VERSION)'
# The linter runs vet, and tests need no profile-guided build. Each would go over every dependency once more.
GO_TEST      = go test -vet=off -pgo=off
HAVE_CC      = $(shell command -v $(firstword $(shell go env CC)))
GOLANGCI     = $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
COMMANDS     = ./cmd/lagrig ./cmd/loadgen
POD_PROGRAMS = ./cmd/lagrig ./cmd/worker ./cmd/lag-autoscaler ./cmd/loadgen

# PREPARE installs prerequisites and fetches or builds the parts named after it. It prints their variables, for eval.
PREPARE = go mod download && bin/lagrig kind prepare --install
# SANDBOX confines a command on machines that need it (docs/kind.md), and adds nothing on others.
SANDBOX = kind/sandbox/sandbox.sh

.PHONY: help build bin/lagrig test lint vulncheck integration test-cluster e2e e2e-long setups install dist clean
.PHONY: conformance fidelity bench bench-commands bench-rate bench-rate-kind pgo

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build every program into bin/
	$(GO_BUILD) -o bin/ ./cmd/...

bin/lagrig:
	$(GO_BUILD) -o $@ ./cmd/lagrig

test: ## Run the tests that need only Go, under the race detector if there is a C compiler
	$(if $(HAVE_CC),CGO_ENABLED=1 $(GO_TEST) -race,$(GO_TEST)) -p 4 $(TESTFLAGS) $(PACKAGES)

lint: ## Check formatting, and lint all code under all build tags
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w on:" $$unformatted; exit 1; }
	$(GOLANGCI) run $(PACKAGES)

vulncheck: ## Look for known vulnerabilities in the code that the programs reach; VULNDB=URL names another database
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 -db $(VULNDB) ./cmd/...

# Only the packages that the tag changes: those with tests of their own under it, and those that ask for a broker.
integration: PACKAGES = $(sort $(dir $(shell grep -rlx --include='*_test.go' '//go:build integration' .) \
	$(shell grep -rl --include='*_test.go' 'kafkatest.Main' . | xargs grep -L '^//go:build')))
integration: bin/lagrig ## Run the tests against Apache Kafka and a Kubernetes API server; needs chromium and kcat
	parts=$$($(PREPARE) kafka $(if $(KUBEBUILDER_ASSETS),,control-plane)); eval "$$parts"; \
	$(SANDBOX) run-with-api $(GO_TEST) -tags integration -count=1 -timeout 20m $(TESTFLAGS) $(PACKAGES)

test-cluster: bin/lagrig ## Test creating, sharing, replacing and deleting a kind cluster
	$(PREPARE) node kafka >/dev/null
	$(SANDBOX) run $(GO_TEST) -tags cluster -count=1 -timeout 20m $(TESTFLAGS) ./kind

e2e: bin/lagrig ## Run the scenarios on kind; takes SCENARIO=file, AUTOSCALER=keda, LABELS=filter, OUT=folder
	@[ -z "$(SCENARIO)" ] || [ -f "$(SCENARIO)" ] || { echo "SCENARIO: there is no file $(SCENARIO)" >&2; exit 2; }
	$(PREPARE) node kafka $(if $(filter keda,$(AUTOSCALER)),keda) >/dev/null
	absolute() { case $$1 in '' | /*) echo "$$1" ;; *) echo "$$PWD/$$1" ;; esac; }; \
	LAGRIG_SCENARIO=$$(absolute "$(SCENARIO)") LAGRIG_OUT=$$(absolute "$(OUT)") LAGRIG_AUTOSCALER="$(AUTOSCALER)" \
	$(SANDBOX) run $(GO_TEST) -tags e2e -count=1 -timeout 60m -v ./e2e \
		-ginkgo.v -ginkgo.label-filter='$(LABELS)' -ginkgo.fail-on-empty -ginkgo.fail-on-pending $(TESTFLAGS)

bin/daprd: kind/tools/daprd.mod
	GOOS=linux go build -modfile=$< -tags stablecomponents -ldflags '-s -w' -o $@ github.com/dapr/dapr/cmd/daprd

e2e-long: bin/lagrig bin/daprd ## Run the longer specs on kind: faults, a consumer that is not ours, Dapr, and the cluster as a user's own
	$(PREPARE) keda >/dev/null
	$(MAKE) e2e LABELS='$(if $(filter !long,$(LABELS)),long,$(LABELS))' OUT=$(OUT)-long

install: ## Install lagrig and loadgen into BINDIR (Go's own by default), and their pods' programs into libexec/ there
	$(GO_BUILD) -o "$(BINDIR)/" $(COMMANDS)
	GOOS=linux $(GO_BUILD) -o "$(BINDIR)/libexec/" $(POD_PROGRAMS)

dist: ## Build release archives and their checksums into dist/
	rm -rf dist
	for platform in $(PLATFORMS); do \
		name=lagrig_$(VERSION)_$${platform/\//_}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO_BUILD) $(DISTFLAGS) -o dist/$$name/ $(COMMANDS); \
		GOOS=linux GOARCH=$${platform#*/} $(GO_BUILD) $(DISTFLAGS) -o dist/$$name/libexec/ $(POD_PROGRAMS); \
		cp LICENSE README.md dist/$$name/; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >checksums.txt

clean: ## Remove what the other targets wrote into this folder
	rm -rf bin dist lagrig-out

fidelity: bin/lagrig ## Hold the simulator against kind, Kafka and KEDA; AT_ONCE=3 plays several scenarios at a time
	$(PREPARE) node kafka keda >/dev/null
	$(SANDBOX) run $(GO_TEST) -tags fidelity -count=1 -timeout 60m -v -parallel $(or $(AT_ONCE),1) ./e2e/fidelity $(TESTFLAGS)

bench-commands: build ## Time every command on generated inputs of three sizes; takes RUN=Scenarios/tune
	$(GO_TEST) -tags bench -run '^$$' -bench '$(or $(RUN),.)' -benchtime 500ms -timeout 30m ./e2e/timings

bench-rate: ## Hold policy rate against KEDA's best settings in the simulator; SEED=n generates other scenarios
	$(GO_TEST) -tags bench -count=1 -timeout 120m -v -bench . ./e2e/ratebench/insim -seed $(or $(SEED),1) $(TESTFLAGS)

bench-rate-kind: bin/lagrig ## Time policy rate against real KEDA on kind
	$(PREPARE) node kafka keda >/dev/null
	$(SANDBOX) run $(GO_TEST) -tags bench -count=1 -timeout 60m -v ./e2e/ratebench/onkind $(TESTFLAGS)

bench: bin/lagrig ## Measure loadgen beside its peers, on the discarding broker and Apache Kafka; takes RUN=TestPeers/discard
	[ -x bin/rdkafka_performance ] || { loadgen/bench/rdkafka-performance.sh bin/rdkafka; ln -sf rdkafka/rdkafka_performance bin/; }
	$(GO_BUILD) -o bin/ ./cmd/loadgen ./loadgen/bench/pooled
	parts=$$($(PREPARE) kafka kafka-jars); eval "$$parts"; LAGRIG_BENCH_BIN=$$PWD/bin \
	$(SANDBOX) run-with-api $(GO_TEST) -tags bench,integration -count=1 -timeout 30m -v -run '$(RUN)' ./loadgen/bench

pgo: ## Record the CPU profile that guides the compiler when it builds loadgen
	$(GO_TEST) -run '^$$' -bench Send -benchtime 4000000x -cpu 1 -o bin/loadgen.test -cpuprofile cmd/loadgen/default.pgo ./loadgen

conformance: bin/lagrig ## Compare policy lag with real KEDA on kind; takes RUN=Scenarios, TESTFLAGS='-seed N -store'
	$(PREPARE) node kafka keda >/dev/null
	$(SANDBOX) run $(GO_TEST) -tags conformance -count=1 -timeout 20m -v ./e2e/conformance -run '^Test$(or $(RUN),Cases)$$' $(TESTFLAGS)

setups: bin/lagrig ## Run the examples against secured Apache Kafka and other real servers (docs/examples.md)
	parts=$$($(PREPARE) kafka $(if $(KUBEBUILDER_ASSETS),,control-plane)); eval "$$parts"; \
	$(SANDBOX) run-with-api $(GO_TEST) -tags integration,setups -count=1 -timeout 20m -v ./e2e/setups $(TESTFLAGS)
