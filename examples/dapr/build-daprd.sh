#!/usr/bin/env bash
# Builds Dapr's sidecar from its Go module into the file that is named, for machines that cannot pull its image.
# Of its components only the Kafka pub/sub is kept: the others take many times as long to compile. It therefore logs
# at its start that it has no name resolver, which only service invocation needs.
set -euo pipefail

# Dapr 1.17 and later want a newer Go than this project does.
readonly module=github.com/dapr/dapr@v1.14.0
out=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

go mod download "$module"
cp -R "$(go env GOMODCACHE)/$module" dapr
chmod -R u+w dapr
cd dapr
find cmd/daprd/components -type f ! -name pubsub_kafka.go -delete
CGO_ENABLED=0 GOOS=linux go build -buildvcs=false -tags stablecomponents -ldflags='-s -w' -o "$out" ./cmd/daprd
