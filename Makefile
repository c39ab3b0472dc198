# Everything here needs only Go and make, except the test- targets and release. Tools are pinned under hack/tools and
# are built into bin/ when first needed. Pass flags to run, demo, dev, soak and bench with ARGS="...".

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE     ?= terdut-operator
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
LDFLAGS    = -s -w -X main.version=$(VERSION)
MODULES   := . test hack/image

# Go compiles every dependency again for each set of flags, which takes minutes. So all that runs under make inherits
# the release's flags: the tools, the linters, and what the demo and the benchmark build.
OWN_GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS))
export CGO_ENABLED := 0
export GOFLAGS     := $(OWN_GOFLAGS) -trimpath
# The race detector needs cgo. With Go's defaults, these builds share their cache with a plain `go test -race`.
RACE  := CGO_ENABLED=1 GOFLAGS='$(OWN_GOFLAGS)'
BUILD := "$(CURDIR)/hack/build.sh"

BINARIES     := $(PLATFORMS:%=bin/%/terdut-operator)
IMAGE_ARCHES := $(patsubst linux/%,%,$(filter linux/%,$(PLATFORMS)))
GENERATORS := bin/controller-gen bin/client-gen bin/lister-gen bin/informer-gen bin/crd-ref-docs bin/helm
TEST_TOOLS := bin/alertmanager bin/helm bin/monitoring-crds

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build run demo dev generate verify lint test test-all prove test-rules test-pod test-stack test-argocd test-flux test-layouts soak bench image release release-version sandbox

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/terdut-operator.
	@$(BUILD) -ldflags '$(LDFLAGS)' -o bin/terdut-operator ./cmd/terdut-operator

# Programs are built and then replace the shell, because `go run` would keep SIGTERM from them.
run: build ## Run the operator against the current kubectl context.
	exec bin/terdut-operator run $(ARGS)

demo: bin/demo ## Show the operator at work, on a local API server and the fake Terdut.
	@exec bin/demo $(ARGS)

dev: bin/demo ## Leave the demo's cluster running, to play with.
	@exec bin/demo -dev $(ARGS)

generate: $(GENERATORS) ## Regenerate the clients, the CRDs, the API reference and the kustomize install.
	hack/generate.sh
	hack/render-install.sh

verify: $(GENERATORS) ## Fail on stale generated files, untidy modules or a bloated binary.
	hack/verify.sh

lint: bin/golangci-lint bin/actionlint ## Run go vet, golangci-lint and actionlint.
	bin/actionlint .github/workflows/*.yaml
	for module in $(MODULES); do \
		(cd $$module && go vet ./... && "$(CURDIR)/bin/golangci-lint" run ./...) || exit; \
	done

# On the real API server, these take an object of each kind from its creation to its deletion.
LIVES := TestAnObjectIsAppliedRepairedAndDeleted|TestABindingFollowsItsServer|TestDeletingEverythingAtOnce

# Go's test cache cannot see the operator binary or the manifests, hence -count=1. End-to-end tests mostly wait, so
# more of them run at once than there are cores. `make lint` vets, and doing so here would analyse every dependency again.
test: sandbox ## Run the unit tests, every story once, and each kind's life on a real API server.
	go test -vet=off -count=1 ./...
	go -C test test -vet=off -count=1 -parallel 8 -short -run '^(TestEachStoryWithoutAFault|$(LIVES))' ./prove ./e2e
	go -C test test -vet=off -count=1 ./layouts

test-all: prove sandbox $(TEST_TOOLS) ## Run every Go test; all but those of prove with the race detector.
	status=0; for module in $(MODULES); do \
		$(RACE) go -C $$module test -race -vet=off -count=1 -parallel 8 -timeout 30m ./... || status=1; \
	done; exit $$status

# The race detector would make these ten times slower. The year measures its heap, so it gets a process of its own.
prove: ## Run the stories with a fault at every write, and a year, in memory.
	go -C test test -vet=off -c -o "$(CURDIR)/bin/prove.test" ./prove
	cd test/prove && { "$(CURDIR)/bin/prove.test" -test.run TestAYear $(ARGS) & \
		"$(CURDIR)/bin/prove.test" -test.run TestAFault; status=$$?; wait $$! && exit $$status; }

# These tests are named TestPromtool... and have the build tag promtool, so that `make test-all` can do without the tool.
test-rules: sandbox bin/monitoring-crds ## Test the alert rules, the heartbeat rule and the dashboard; needs promtool.
	@command -v promtool >/dev/null || { echo "promtool is not on PATH; it comes with Prometheus" >&2; exit 1; }
	$(RACE) go -C test test -race -vet=off -count=1 -tags promtool -run '^TestPromtool' ./...

test-pod: bin/helm ## Run the chart and the image on a real kubelet; see docs/testing.md for what it needs.
	@$(MAKE) --no-print-directory image PLATFORMS=linux/$$(go env GOHOSTARCH)
	hack/test-pod.sh '$(IMAGE)' '$(VERSION)'

# The tools are built after the check, so that nobody waits for them only to learn that Prometheus is missing.
test-stack: sandbox ## Test the chain to a page with prometheus-operator, Prometheus and Alertmanager; needs prometheus.
	@command -v prometheus >/dev/null || { echo "prometheus is not on PATH; see docs/testing.md" >&2; exit 1; }
	@$(MAKE) -s bin/prometheus-operator bin/alertmanager bin/monitoring-crds
	go -C test test -v -count=1 -timeout 30m -tags stack ./stack

test-argocd: sandbox bin/helm bin/monitoring-crds ## Sync the chart and the examples with Argo CD; needs micromamba and git.
	$(RACE) go -C test test -race -vet=off -v -count=1 -timeout 30m -tags argocd ./argocd

test-flux: sandbox bin/kustomize-controller bin/monitoring-crds ## Apply the examples and rename teams with Flux.
	$(RACE) go -C test test -race -vet=off -v -count=1 -parallel 8 -timeout 30m -tags flux ./flux

test-layouts: sandbox bin/helm ## Run plan on Git repositories of every layout; needs micromamba and git.
	go -C test test -vet=off -count=1 -tags renderers ./layouts

soak: sandbox ## Run the long chaos test.
	$(RACE) go -C test test -c -race -o ../bin/chaos.test ./chaos
	cd test/chaos && exec env $(RACE) ../../bin/chaos.test -test.v -test.timeout 0 -soak $(ARGS)

bench: bin/bench ## Measure the operator beside a baseline and the floor.
	@exec bin/bench $(ARGS)

image: $(IMAGE_ARCHES:%=bin/linux/%/terdut-operator) ## Build the image: an OCI layout in bin/image, and archives for Docker.
	rm -rf bin/image bin/image-*.tar
	go -C hack/image run . -name '$(IMAGE)' -version '$(VERSION)' -output ../../bin/image \
		$(foreach arch,$(IMAGE_ARCHES),$(arch)=../../bin/linux/$(arch)/terdut-operator)

release: release-version $(BINARIES) image bin/helm ## Write a release to dist/; needs VERSION=v1.2.3 and GNU tar.
	hack/release.sh '$(IMAGE)' '$(VERSION)' $(PLATFORMS)

# Checked before minutes of compiling. The version must suit both a chart and an image's tag.
release-version:
	@echo '$(VERSION)' | grep -Eqx 'v(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[0-9A-Za-z.-]+)?' || \
		{ echo 'VERSION is "$(VERSION)"; a release needs one such as v0.4.0 or v0.4.0-rc.1' >&2; exit 1; }

sandbox: ## Find or install kube-apiserver, etcd and kubectl, and print where they are.
	@hack/sandbox-binaries.sh

# Phony, because only Go knows whether they are up to date.
.PHONY: bin/demo bin/bench $(BINARIES)
bin/demo bin/bench:
	@echo "Building $@ (the first build takes a few minutes)..." >&2
	@cd test && $(BUILD) -o ../$@ ./cmd/$(@F)

$(BINARIES): bin/%/terdut-operator:
	@echo "Building $@ (the first build for a platform takes a few minutes)..." >&2
	@GOOS=$(*D) GOARCH=$(*F) $(BUILD) -ldflags '$(LDFLAGS)' -o $@ ./cmd/terdut-operator

# $(call tool,MODULE[,NAME]) builds the target from the tool in the module's go.mod that has its name, or NAME.
define tool
@echo "Building $@ (once)..." >&2
@cd $(1) && $(BUILD) -o "$(CURDIR)/$@" $$(go list tool | grep '/$(or $(2),$(@F))$$')
endef

$(filter-out bin/helm,$(GENERATORS)) bin/golangci-lint bin/setup-envtest: hack/tools/go.mod
	$(call tool,hack/tools)

# These have modules of their own, so that each builds with the dependencies it was released with.
bin/actionlint bin/alertmanager bin/helm bin/kustomize-controller: bin/%: hack/tools/%/go.mod
	$(call tool,hack/tools/$*)

bin/prometheus-operator: hack/tools/prometheus-operator/go.mod
	$(call tool,$(<D),operator)

MONITORING := github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring
bin/monitoring-crds: bin/controller-gen test/go.mod
	@echo "Generating prometheus-operator's CRDs from its types..." >&2
	@rm -rf $@.new
	@cd test && ../bin/controller-gen crd:maxDescLen=0 output:crd:dir=../$@.new \
		paths=$(MONITORING)/v1 paths=$(MONITORING)/v1alpha1
	@mkdir -p $@ && mv $@.new/*.yaml $@ && rmdir $@.new
