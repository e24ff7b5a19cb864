#!/usr/bin/env bash
# Builds DIR/rdkafka_performance, which no package ships as a program: the source is an example in Debian's
# librdkafka-dev, and the library is conda-forge's, which is newer.
set -euo pipefail
readonly version=2.14.1 source=/usr/share/doc/librdkafka-dev/examples/rdkafka_performance.c
dir=$(realpath -m "${1:?usage: rdkafka-performance.sh DIR}")

[[ -f $source ]] || { echo "run: apt-get install librdkafka-dev gcc" >&2; exit 3; }
[[ -d $dir/library ]] ||
  micromamba create --quiet --yes --prefix "$dir/library" --override-channels --channel conda-forge "librdkafka=$version"

# The example includes two of librdkafka's private headers, for a clock and three macros.
mkdir -p "$dir/src"
touch "$dir/src/rdtime.h"
{
  echo '#pragma once'
  printf '#include <%s.h>\n' assert inttypes stdio stdlib sys/time time unistd
  cat <<'END'
#define rd_snprintf snprintf
#define RD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RD_MAX(a, b) ((a) > (b) ? (a) : (b))
typedef int64_t rd_ts_t;
static inline rd_ts_t rd_clock(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (rd_ts_t)t.tv_sec * 1000000 + t.tv_nsec / 1000;
}
END
} >"$dir/src/rd.h"
gcc -O2 -I"$dir/src" -I"$dir/library/include/librdkafka" -o "$dir/rdkafka_performance" "$source" \
  -L"$dir/library/lib" -Wl,-rpath,"$dir/library/lib" -lrdkafka
