version: "2"

run:
  build-tags: [training]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/trainjob-apiserver]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # Generators find conversions and defaults by their underscores, and errors may begin with a name.
      checks: [all, -ST1003, -ST1005, -QF1008]
    depguard:
      # The import directions of docs/architecture.md.
      rules:
        everything:
          deny:
            - {pkg: github.com/kubeflow/trainer, desc: we replace it}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the generic server already has its lifecycle}
        apis:
          files: ["**/pkg/apis/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        generated:
          files: ["**/pkg/generated/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        render:
          files: ["**/pkg/render/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/render
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        registry:
          files: ["**/pkg/registry/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/render
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        controller:
          files: ["**/pkg/controller/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/render
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/controller
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        store:
          files: ["**/pkg/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/store
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        cli:
          files: ["**/pkg/cli/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/render
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/cli
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/version
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        recovery:
          files: ["**/pkg/recovery/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/render
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/store
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
        migrate:
          files: ["**/pkg/migrate/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/store
            - github.com/trainjob-apiserver/trainjob-apiserver/pkg/migrate
          deny:
            - pkg: github.com/trainjob-apiserver/trainjob-apiserver/pkg/
