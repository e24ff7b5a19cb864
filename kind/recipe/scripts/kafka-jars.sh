# shellcheck shell=bash
# Apache Kafka and its tools, from Maven Central. Products: the jars.
. ./lib.sh

mvn --batch-mode --quiet --file kafka.pom -Dkafka.version="$KAFKA_VERSION" \
  org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
  -DincludeScope=runtime -DoutputDirectory="$OUT"
