# shellcheck shell=bash
# What all recipes share. A recipe runs in a scratch folder that holds its inputs, and leaves its products in $OUT.
# $DOWNLOADS is kept between runs. $IMAGE is the name for the image that it makes, and $GOARCH its architecture.
set -euo pipefail
umask 022
export CGO_ENABLED=0 GOOS=linux GOWORK=off GOFLAGS=-buildvcs=false

# once NAME COMMAND... runs a download into $DOWNLOADS/NAME, unless an earlier one got to its end.
once() {
  local dir=$DOWNLOADS/$1
  [[ ! -e $dir.done ]] || return 0
  rm -rf --one-file-system "$dir"
  "${@:2}"
  touch "$dir.done"
}

# use_module NAME makes the scratch folder the module of a pinned tool.
use_module() { cp "$1.mod" go.mod && cp "$1.sum" go.sum; }

# copy_programs FROM TO PATH... copies files from one root to another, with the libraries that they load.
copy_programs() {
  mkdir -p "$2"
  { printf '%s\n' "${@:3}"; libraries "$1" "${@:3}"; } | sort -u | cut -c2- |
    chroot "$1" tar -C / -ch --files-from=- | tar -C "$2" -x
}

# libraries ROOT PATH... lists the shared libraries that programs load.
libraries() { chroot "$1" ldd "${@:2}" | grep -o '/[^ ]* (' | cut -d' ' -f1; }

# pack ROOT NAME CONFIG ARCHIVE writes a folder as a one-layer image, in the format of "docker save".
pack() {
  local dir digest
  dir=$(mktemp -d -p .)
  tar -C "$1" -cf "$dir/layer.tar" --numeric-owner .
  digest=$(openssl dgst -sha256 -r "$dir/layer.tar" | cut -d' ' -f1)
  printf '{"os": "linux", "architecture": "%s", "config": %s, "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' \
    "$GOARCH" "$3" "$digest" >"$dir/config.json"
  printf '[{"Config": "config.json", "RepoTags": ["%s"], "Layers": ["layer.tar"]}]' "$2" >"$dir/manifest.json"
  tar -C "$dir" -cf "$4" manifest.json config.json layer.tar
  rm -r "$dir"
}
