TOOLS      := seeddump seedingest fprint coherent blockgen blockput
PREFIX     ?= /usr/local
PLATFORMS  ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PACKAGES   ?= deb rpm
MAINTAINER ?= seedpipe
VERSION    ?= $(shell git describe --tags --long --always --dirty 2>/dev/null || echo devel)
FUZZTIME   ?= 1m
CHROMIUM   ?= chromium
# For make bench; see docs/internals/speed.md.
ROWS     ?= .
SCALE    ?= 1
ROUNDS   ?= 25
POSTGRES ?=
RELEASE  ?=

# These run from the module cache, so that their dependencies stay out of go.mod. The linter takes minutes to build,
# so one of the right version on the PATH is used instead.
LINT_VERSION  := 2.15.0
GOLANGCI_LINT ?= $(if $(filter $(LINT_VERSION),$(shell golangci-lint version --short 2>/dev/null)),golangci-lint,\
	go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION))
DEADCODE      ?= go run golang.org/x/tools/cmd/deadcode@v0.53.0
NFPM          ?= go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
# Where micromamba installs what lint-python and test-spark need, from conda-forge.
CONDA_ENVS ?= $(HOME)/.cache/seedpipe
LINT_ENV   := $(CONDA_ENVS)/ruff-0.16.9-mypy-1.20.0
SPARK_ENV  := $(CONDA_ENVS)/pyspark-4.1.2

# Every go command, also one that a linter or a test starts, has the same settings, so that nothing compiles twice.
export CGO_ENABLED := 0
export GOFLAGS     := $(shell go env GOFLAGS 2>/dev/null) -trimpath
BUILD := go build -ldflags '-s -w -X seedpipe/pkg/cli.version=$(VERSION)'
# Only bash expands the tilde in PREFIX=~/.local. In quotes it would name a folder called ~.
ROOT   = $(DESTDIR)$(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(PREFIX)))

.PHONY: build demo picture test test-spark race test-platforms lint lint-python deadcode fuzz bench share install uninstall dist clean

build:
	$(BUILD) -o bin/ ./cmd/...

demo: build
	@PATH="$(CURDIR)/bin:$$PATH" sh testdata/demo/demo.sh

# Chromium starts as root only without its sandbox.
picture: build
	rm -rf .build/picture
	mkdir -p .build/picture
	cd .build/picture && sh ../../testdata/report/migration.sh
	cd .build/picture && ../../bin/fprint --values old=old.db new=new.db -o both.fp
	cd .build/picture && ../../bin/coherent both.fp --format html -o report.html || test $$? -eq 1
	$(CHROMIUM) --headless $(if $(filter 0,$(shell id -u)),--no-sandbox) --user-data-dir=.build/picture/profile \
		--no-first-run --disable-background-networking --disable-component-update --disable-sync \
		--hide-scrollbars --window-size=1100,975 --screenshot=docs/report.png .build/picture/report.html

# -count=1, because go cannot see that the end-to-end tests depend on cmd/. Vetting is left to make lint.
test:
	go test -count=1 -vet=off -timeout 30m ./...

test-spark: build
	test -d "$(SPARK_ENV)" || micromamba create -qy -p "$(SPARK_ENV)" -c conda-forge pyspark=4.1.2 openjdk=17 python=3.12
	cd pkg/spark && PATH="$(CURDIR)/bin:$$PATH" micromamba run -p "$(SPARK_ENV)" python -B -m unittest --verbose --catch

race:
	.ci/race

test-platforms: build
	GOOS=linux GOARCH=arm64 $(BUILD) -o .build/linux-arm64/ ./cmd/...
	.ci/platform linux-arm64
	GOOS=windows GOARCH=amd64 $(BUILD) -o .build/windows-amd64/ ./cmd/...
	GOOS=windows GOARCH=amd64 $(BUILD) -tags sqlite3_dotlk -o .build/windows-amd64/seedingest-dotlk.exe ./cmd/seedingest
	.ci/platform windows-amd64

# golangci-lint runs go vet's checks too.
lint: lint-python
	$(GOLANGCI_LINT) run

lint-python:
	test -d "$(LINT_ENV)" || micromamba create -qy -p "$(LINT_ENV)" -c conda-forge ruff=0.16.9 mypy=1.20.0 python=3.12
	cd pkg/spark && PATH="$(LINT_ENV)/bin:$$PATH" && ruff check -n && ruff format -n --check && mypy --cache-dir /dev/null .

# A function that no tool can reach is debt, even if a test calls it.
deadcode:
	@found=$$($(DEADCODE) ./cmd/...) && test -z "$$found" || { echo "$$found"; exit 1; }

fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' pkg | while IFS=': ' read -r file _ name; do \
		echo "$$file: $$name"; \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; \
	done

bench: build
	go test ./pkg/e2e/bench -run '^$$' -bench '/$(ROWS)' -benchtime 1x -timeout 0 \
		-args -bin "$(CURDIR)/bin" -scale $(SCALE) -rounds $(ROUNDS) -postgres '$(POSTGRES)' -release '$(RELEASE)'

share: build
	rm -rf .build/share
	.release/share bin .build/share

# sudo's PATH often lacks go. Then the tools that make has built are installed, and nothing in the clone is written.
install: $(if $(shell command -v go),build)
	@test -x bin/fprint || { echo "go is not on the PATH; run make first, without sudo" >&2; exit 2; }
	install -d "$(ROOT)/bin"
	install -m 755 $(TOOLS:%=bin/%) "$(ROOT)/bin"
	umask 022 && .release/share bin "$(ROOT)/share"
	.release/copy "$(ROOT)/share/doc/seedpipe" README.md CHANGELOG.md docs skills
	.release/copy "$(ROOT)/share/seedpipe" skills pkg/spark/fprint_spark.py
	.release/copy "$(ROOT)/share/seedpipe/samples" testdata/demo/*

uninstall:
	for tool in $(TOOLS); do \
		rm -f "$(ROOT)/bin/$$tool" "$(ROOT)/share/man/man1/$$tool.1" \
			"$(ROOT)/share/bash-completion/completions/$$tool" "$(ROOT)/share/zsh/site-functions/_$$tool" \
			"$(ROOT)/share/fish/vendor_completions.d/$$tool.fish" || exit; \
	done
	rm -rf "$(ROOT)/share/seedpipe" "$(ROOT)/share/doc/seedpipe"

dist: share
	rm -rf dist .build/dist
	mkdir dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; tree=.build/dist/seedpipe-$(VERSION)-$$os-$$arch; echo "$$platform"; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o "$$tree/" ./cmd/...; \
		GOOS=$$os GOARCH=$$arch .release/licences "$$tree/licences"; \
		cp -R README.md CHANGELOG.md docs skills pkg/spark/fprint_spark.py .build/share "$$tree"; \
		cp -R testdata/demo "$$tree/samples"; \
		chmod -R u=rwX,go=rX "$$tree"; \
		.release/archive "$$os" "$$tree"; \
		if [ "$$os" = linux ]; then \
			NFPM='$(NFPM)' MAINTAINER="$(MAINTAINER)" .release/packages "$(VERSION)" "$$arch" "$$tree" $(PACKAGES); \
		fi; \
	done
	rm -rf .build/dist
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) seedpipe* > SHA256SUMS

clean:
	rm -rf bin dist .build
