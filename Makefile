# Static binaries, and no need for a C compiler.
export CGO_ENABLED := 0

LOCALCLUSTER := test -d bin || echo "The first run compiles and fetches for several minutes."; go run ./hack/localcluster
# Each package of cluster tests starts a control plane, so they run one at a time.
GO_TEST := go test -count=1 -p 1 -timeout 60m

.PHONY: help build up down demo test test-training soak bench generate lint verify dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the server and the kubectl plugin into bin/
	go build -ldflags=-w -o bin/ ./cmd/...

up: ## Start whatever part of the local cluster is not running
	@$(LOCALCLUSTER) up

down: ## Stop the local cluster and keep its state
	@$(LOCALCLUSTER) down

demo: ## Start the local cluster and take two jobs to Complete
	@$(LOCALCLUSTER) demo

test: ## Run the unit and end-to-end tests
	@$(LOCALCLUSTER) tools
	$(GO_TEST) ./...

test-training: ## Drive real training frameworks with what we render (needs micromamba)
	$(GO_TEST) -tags training ./test/training

soak: ## Run all 50 rounds of the crash test
	$(GO_TEST) ./test/recovery -run 'Crashes|HostOutage' -soak

bench: ## Measure against the floor, or against Kubeflow Trainer; see docs/performance.md
	@go run ./test/bench $(BENCH_ARGS)

generate: ## Write the generated code, manifests and API reference
	hack/update-codegen.sh
	@$(LOCALCLUSTER) tools helm
	hack/update-install.sh

lint: ## Run golangci-lint and go vet on all code
	@$(LOCALCLUSTER) tools golangci-lint
	bin/golangci-lint run
	go vet -tags training ./...

verify: generate ## Fail if generated files or go.mod are out of date
	go mod tidy -diff
	@test -z "$$(git status --porcelain)" || { git status --short; echo "Commit what 'make generate' writes."; exit 1; }

dist: ## Build release archives and their checksums into dist/
	hack/dist.sh
