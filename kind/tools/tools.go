// Package tools pins the Go programs that recipes and specs build. Each has a module of its own, so that it keeps the
// dependency versions that it was released with. Dapr stays below 1.17, which needs a newer Go than this project.
//
// The files are NAME.mod and NAME.sum, because a folder that holds a go.mod cannot be embedded. To change a pin:
//
//	go get -modfile=kind/tools/etcd.mod -tool go.etcd.io/etcd/server/v3@VERSION
package tools

import "embed"

// Modules holds the module files of the tools that recipes build.
//
//go:embed etcd.* keda.*
var Modules embed.FS
