description: >-
  A maximum that divides the partitions keeps the spread even and rules out the jump to 24.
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
    maxReplicaCount: 12 # The cure.
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "100"
          ensureEvenDistributionOfPartitions: "true"

expect:
  - replicas: {from: 80s, min: 12, max: 12}
