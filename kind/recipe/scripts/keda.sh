# shellcheck shell=bash
# KEDA's operator and metrics adapter, from its Go module. Products: keda and keda-adapter, as its images name them.
. ./lib.sh

use_module keda
go build -ldflags="-s -w -X github.com/kedacore/keda/v2/version.Version=$KEDA_VERSION" -o bin/ tool
mv bin/operator "$OUT/keda"
mv bin/adapter "$OUT/keda-adapter"
