#!/usr/bin/env bash
# Installs the programs that the slow test tiers need into .tools/, and links them in .tools/bin.
# Versions are pinned in tools/. A part that is already installed from the same pins is left alone.
set -uo pipefail

readonly GROUPS_OF_TOOLS=(cluster crossplane provider aws checks)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dest=${APPDEPS_TOOLS_DIR:-$root/.tools}
# shellcheck source=tools/go-env.sh
source "$root/tools/go-env.sh"

usage() {
  cat <<USAGE
Usage: npm run tools [-- GROUP...]

Groups (default: all)
  cluster      etcd, kube-apiserver, kube-controller-manager, kubectl     needs micromamba
  crossplane   crossplane-core and its CRDs, crossplane (CLI), kstatus    needs Go
  provider     test-provider                                              needs Go
  aws          moto_server, ruff, tofu, terraform-provider-aws            needs micromamba
  checks       crane, actionlint, prometheus, promtool, lua, dot,         needs micromamba, and apt for promtool
               kustomize, helm, valkey-server, valkey-cli, initdb, postgres, psql

APPDEPS_TOOLS_DIR names another folder than .tools, for the tests too.
USAGE
}

need() {
  command -v "$1" >/dev/null || { echo "$1 is not on PATH. $2"; return 1; }
}

# Links are relative, so that they hold when the folder is moved.
link() {
  [[ -x $dest/$1 ]] || { echo "$1 was not installed."; return 1; }
  ln -sfn "../$1" "$dest/bin/$2"
}

conda_pins() { awk -v group="$1" '$1 == group' "$root/tools/conda.txt"; }
conda_programs() { conda_pins "$1" | awk '{ for (i = 3; i <= NF; i++) print $i }'; }

install_conda() {
  local prefix=conda/$1 packages program path
  need micromamba 'Install it from https://mamba.readthedocs.io.' || return
  packages=$(conda_pins "$1" | awk '{ print $2 }')
  rm -rf "${dest:?}/$prefix"
  # shellcheck disable=SC2086 # one word a package
  micromamba create --quiet --yes --prefix "$dest/$prefix" --override-channels --channel conda-forge $packages || return
  for program in $(conda_programs "$1"); do
    path=$prefix/bin/$program
    # A Terraform provider is laid out as a plugin mirror, with its version in the file name.
    if [[ $program == terraform-provider-* ]]; then
      path=$(cd "$dest" && find "$prefix/plugins" -type f -name "${program}_v*" | head -n 1)
    fi
    link "$path" "$program" || return
  done
}

# conda-forge's moto is too old to take alarms, so moto comes from PyPI. Its Python comes from conda-forge, since a
# machine's own may be of any version, or lack the venv module.
install_moto() {
  install_conda python || return
  "$dest/conda/python/bin/python" -m venv --clear "$dest/moto" || return
  # Most of these modules are never imported. Python compiles the others at their first use.
  "$dest/moto/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile \
    --requirement "$root/tools/moto/requirements.txt" || return
  link moto/bin/moto_server moto_server && link moto/bin/ruff ruff
}

# go_module FOLDER: enters a module of tools/, in a subshell of the caller's.
go_module() {
  need go 'Install it from https://go.dev/dl.' || return
  cd "$root/tools/$1" && mkdir -p "$dest/$1"
}

# Core's go.mod has a replace directive, which `go install` refuses. So both programs are built as tools of one small
# module of ours, where they also share their compiled dependencies.
install_crossplane() (
  go_module crossplane || return
  build() {
    local version
    version=$(go list -f '{{.Module.Version}}' "$2") || return
    go build -o "$dest/crossplane/$1" \
      -ldflags "-s -w -X github.com/crossplane/crossplane-runtime/v2/pkg/version.version=$version" \
      "$2" && link "crossplane/$1" "$1"
  }
  build crossplane-core github.com/crossplane/crossplane/v2/cmd/crossplane || return
  build crossplane github.com/crossplane/cli/v2/cmd/crossplane || return
  build kstatus ./kstatus || return

  local source
  source=$(go list -m -f '{{.Dir}}' github.com/crossplane/crossplane/v2) || return
  rm -rf "$dest/crossplane/cluster"
  cp -R "$source/cluster" "$dest/crossplane/cluster" && chmod -R u+w "$dest/crossplane/cluster"
)

install_provider() (
  go_module provider || return
  go build -ldflags '-s -w' -o "$dest/provider/test-provider" . &&
    link provider/test-provider test-provider
)

# conda-forge's Prometheus has no promtool. Debian's package is unpacked, not installed: that needs no root, and
# starts no service.
install_promtool() (
  need apt-get "Put promtool on PATH: it comes with Prometheus's releases." || return
  local work=$dest/promtool/apt
  rm -rf "$dest/promtool" && mkdir -p "$work/lists/partial" && cd "$work" || return
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update || return
  # Newer distributions split promtool into a package of its own.
  "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus || return
  dpkg-deb --extract ./*.deb root && mv root/usr/bin/promtool .. || return
  cd .. && rm -rf "$work" && link promtool/promtool promtool
)

# part NAME PINS PROGRAMS COMMAND...: runs the command, unless its programs are there from the same pins.
part() {
  local name=$1 stamp programs=$3 program current=true started=$SECONDS
  stamp=$(cksum <<<"$2")
  shift 3
  [[ $(cat "$dest/stamps/$name" 2>/dev/null) == "$stamp" ]] || current=false
  for program in $programs; do [[ -x $dest/bin/$program ]] || current=false; done
  if $current; then
    echo "$name: up to date"
  elif rm -f "$dest/stamps/$name" && "$@" >"$dest/logs/$name.log" 2>&1; then
    echo "$stamp" >"$dest/stamps/$name"
    echo "$name: installed in $((SECONDS - started)) s"
  else
    # One write, so that the report of the Go build is not mixed with another.
    printf '%s\n' "$name: could not install $(xargs <<<"$programs"). The tests also look for them on PATH.
$(tail -n 15 "$dest/logs/$name.log" | sed 's/^/  /')" >&2
    return 1
  fi
}

wanted=("$@")
((${#wanted[@]})) || wanted=("${GROUPS_OF_TOOLS[@]}")
for group in "${wanted[@]}"; do
  if [[ $group == -h || $group == --help ]]; then usage && exit 0; fi
  if [[ " ${GROUPS_OF_TOOLS[*]} " != *" $group "* ]]; then
    { echo "Unknown group '$group'." && usage; } >&2
    exit 2
  fi
done
wants() { [[ " ${wanted[*]} " == *" $1 "* ]]; }

mkdir -p "$dest/bin" "$dest/logs" "$dest/stamps" && dest=$(cd "$dest" && pwd) || exit 1
status=0

# The Go builds take minutes, so the downloads run beside them. The second reuses what the first has compiled.
(
  if wants crossplane; then
    part crossplane "$GOTOOLCHAIN $(cat "$root"/tools/crossplane/{go.mod,go.sum,kstatus/*.go})" \
      'crossplane-core crossplane kstatus' install_crossplane || status=1
  fi
  if wants provider; then
    part provider "$GOTOOLCHAIN $(cat "$root"/tools/provider/{go.mod,go.sum,*.go})" test-provider install_provider ||
      status=1
  fi
  exit "$status"
) &
go_builds=$!
# A conda environment and a venv hold their own absolute path, so that is among their pins.
for group in cluster aws checks; do
  if wants "$group"; then
    part "$group" "$dest $(conda_pins "$group")" "$(conda_programs "$group")" install_conda "$group" || status=1
  fi
done
if wants aws; then
  part moto "$dest $(conda_pins python && cat "$root/tools/moto/requirements.txt")" 'moto_server ruff' install_moto ||
    status=1
fi
if wants checks && ! command -v promtool >/dev/null; then
  part promtool debian promtool install_promtool || status=1
fi
wait "$go_builds" || status=1
exit "$status"
