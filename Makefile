# Everything here needs only Go and make, except `make test-rules`. Tools are pinned under hack/tools and are built
# into bin/ when first needed. Pass flags to run, demo, dev, soak and bench with ARGS="...".

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  = -s -w -X main.version=$(VERSION)
MODULES := . test hack/image

GENERATORS := bin/controller-gen bin/client-gen bin/lister-gen bin/informer-gen bin/crd-ref-docs bin/helm
TEST_TOOLS := bin/alertmanager bin/helm bin/monitoring-crds

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build run demo dev generate verify lint test test-rules soak bench image sandbox

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/terdut-operator.
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/terdut-operator ./cmd/terdut-operator

# Programs are built and then replace the shell, because `go run` would keep SIGTERM from them.
run: build ## Run the operator against the current kubectl context.
	exec bin/terdut-operator run $(ARGS)

demo: bin/demo ## Show the operator at work, on a local API server and the stand-in.
	@exec bin/demo $(ARGS)

dev: bin/demo ## Leave the demo's cluster running, to play with.
	@exec bin/demo -dev $(ARGS)

generate: $(GENERATORS) ## Regenerate the clients, the CRDs, the API reference and the kustomize install.
	hack/generate.sh
	hack/render-install.sh

verify: $(GENERATORS) ## Fail on stale generated files, untidy modules or a bloated binary.
	hack/verify.sh

lint: bin/golangci-lint ## Run go vet and golangci-lint.
	for module in $(MODULES); do \
		(cd $$module && go vet ./... && "$(CURDIR)/bin/golangci-lint" run ./...) || exit; \
	done

# Go's test cache cannot see the operator binary or the manifests, hence -count=1. End-to-end tests mostly wait, so
# more of them run at once than there are cores.
test: sandbox $(TEST_TOOLS) ## Run every Go test, with the race detector.
	status=0; for module in $(MODULES); do \
		go -C $$module test -race -count=1 -parallel 8 -timeout 30m ./... || status=1; \
	done; exit $$status

# These tests are named TestPromtool... and have the build tag promtool, so that `make test` can do without the tool.
test-rules: sandbox bin/monitoring-crds ## Test the alert rules, the heartbeat rule and the dashboard; needs promtool.
	@command -v promtool >/dev/null || { echo "promtool is not on PATH; it comes with Prometheus" >&2; exit 1; }
	go -C test test -race -count=1 -tags promtool -run '^TestPromtool' ./...

soak: sandbox ## Run the long chaos test.
	go -C test test -c -race -o ../bin/chaos.test ./chaos
	cd test/chaos && exec ../../bin/chaos.test -test.v -test.timeout 0 -soak $(ARGS)

bench: bin/bench ## Measure the operator beside a baseline and the floor.
	@exec bin/bench $(ARGS)

image: ## Build the amd64 and arm64 image, as an OCI layout in bin/image.
	for arch in amd64 arm64; do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -trimpath -ldflags '$(LDFLAGS)' \
			-o bin/linux-$$arch/terdut-operator ./cmd/terdut-operator || exit; \
	done
	rm -rf bin/image
	go -C hack/image run . -version '$(VERSION)' -output ../../bin/image \
		amd64=../../bin/linux-amd64/terdut-operator arm64=../../bin/linux-arm64/terdut-operator

sandbox: ## Find or install kube-apiserver, etcd and kubectl, and print where they are.
	@hack/sandbox-binaries.sh

# Phony, because only Go knows whether they are up to date.
.PHONY: bin/demo bin/bench
bin/demo bin/bench:
	@echo "Building $@ (the first build takes a few minutes)..." >&2
	@go -C test build -o ../$@ ./cmd/$(@F)

# $(call tool,MODULE) builds the target from the tool of that name in the module's go.mod.
define tool
@echo "Building $@ (once)..." >&2
@cd $(1) && go build -o "$(CURDIR)/$@" $$(go list tool | grep '/$(@F)$$')
endef

$(filter-out bin/helm,$(GENERATORS)) bin/golangci-lint bin/setup-envtest: hack/tools/go.mod
	$(call tool,hack/tools)

# These two have modules of their own, so that each builds with the dependencies it was released with.
bin/alertmanager bin/helm: bin/%: hack/tools/%/go.mod
	$(call tool,hack/tools/$*)

MONITORING := github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring
bin/monitoring-crds: bin/controller-gen test/go.mod
	@echo "Generating prometheus-operator's CRDs from its types..." >&2
	@rm -rf $@.new
	@cd test && ../bin/controller-gen crd:maxDescLen=0 output:crd:dir=../$@.new \
		paths=$(MONITORING)/v1 paths=$(MONITORING)/v1alpha1
	@mkdir -p $@ && mv $@.new/*.yaml $@ && rmdir $@.new
