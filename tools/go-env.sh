# shellcheck shell=bash
# How the Go modules in this folder are built. The checks use the same settings, and so reuse what the build compiled.
export GOTOOLCHAIN=go1.27.3 CGO_ENABLED=0 GOGC=400

# Most packages never run in a test, so debug information and optimisation would only slow the build.
export GOFLAGS="${GOFLAGS:-} -trimpath '-gcflags=all=-dwarf=false -N -l'"

# These do the work of a reconcile, and are optimised as usual. The last flag that matches a package wins.
for packages in std golang.org/x/net/... google.golang.org/... go.uber.org/... \
  k8s.io/apimachinery/... k8s.io/client-go/{rest,tools,util}/... \
  sigs.k8s.io/{controller-runtime,json,structured-merge-diff}/... \
  github.com/crossplane/{crossplane,crossplane-runtime,upjet}/... \
  github.com/{google/go-cmp,hashicorp,json-iterator,modern-go,vmihailenco,zclconf}/...; do
  GOFLAGS+=" -gcflags=$packages=-dwarf=false"
done
