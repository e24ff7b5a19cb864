# shellcheck shell=bash
# The kustomize sources of KEDA's release manifests, from its Go module. Product: config.tar.
. ./lib.sh

use_module keda
go mod download github.com/kedacore/keda/v2
tar -C "$(go list -m -f '{{.Dir}}' github.com/kedacore/keda/v2)" -cf "$OUT/config.tar" config
