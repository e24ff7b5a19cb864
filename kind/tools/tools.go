// Package tools pins the Go programs that recipes build. Each has a module of its own, so that it keeps the
// dependency versions that it was released with.
//
// The files are NAME.mod and NAME.sum, because a folder that holds a go.mod cannot be embedded. To change a pin:
//
//	go get -modfile=kind/tools/etcd.mod -tool go.etcd.io/etcd/server/v3@VERSION
package tools

import "embed"

// Modules holds each tool's module files.
//
//go:embed *.mod *.sum
var Modules embed.FS
