description: >-
  A partition whose commit has not moved between two readings no longer counts, and the replicas return to one. Its
  records still wait.
env: sim

topic: {partitions: 6}
load: {rate: "60:10m"}
consumer: {workTime: 10ms, commitInterval: 500ms}
faults:
  - {at: 30s, blockPartition: 2}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 6
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "50"
          excludePersistentLag: "true" # The cure.

expect:
  - peakReplicas: {max: 4}
  - replicas: {from: 7m, max: 1}
  - waiting: {min: 5600}
