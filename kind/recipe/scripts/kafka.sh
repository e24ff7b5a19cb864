# shellcheck shell=bash
# The products of kafka-jars.sh ($KAFKA_JARS), on a Java runtime cut from this machine's JDK. Jars, Java and the user
# are where the official image has them. Product: image.tar.
. ./lib.sh

java_home=root/opt/java/openjdk
mkdir -p root/{opt/kafka,opt/java,etc,tmp}
chmod 1777 root/tmp
cp -r "$KAFKA_JARS" root/opt/kafka/libs
jlink --no-header-files --no-man-pages --output "$java_home" --add-modules \
  java.se,jdk.crypto.ec,jdk.management,jdk.net,jdk.security.auth,jdk.security.jgss,jdk.unsupported,jdk.zipfs
"$java_home/bin/java" -Xshare:dump >/dev/null # The class archive shortens every start of the JVM.

# The JVM's own libraries name the system ones that it needs. Compression codecs need no others.
mapfile -t system_libraries < <(libraries / "$PWD/$java_home"/lib/{server/libjvm,libzip}.so | grep -v "^$PWD/")
copy_programs / root /bin/{sh,cat,mkdir,rm,sleep,timeout,touch} "${system_libraries[@]}" \
  "$(dirname "$(libraries / /bin/sh | grep /libc.so)")"/lib{dl.so.2,pthread.so.0,rt.so.1}
printf 'root:x:0:0::/:/bin/sh\nappuser:x:1000:1000::/tmp:/bin/sh\n' >root/etc/passwd

pack root "$IMAGE" '{"User": "1000", "Env": ["PATH=/opt/java/openjdk/bin:/bin"], "Cmd": ["sh"]}' "$OUT/image.tar"
