description: >-
  A lag of 1,300 calls for 13 pods. Even distribution rounds that up to the next divisor of 24 partitions, which is
  24. The counts on offer are 1, 2, 3, 4, 6, 8, 12 and 24.
env: sim

topic: {partitions: 24}
load: {rate: "0:2m"}
initial: {replicas: 1, backlog: 1300}
consumer: {workTime: 1m} # Slow enough for the lag to stay near 1,300.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: 24
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "100"
          ensureEvenDistributionOfPartitions: "true"

expect:
  - replicas: {from: 80s, min: 24}
