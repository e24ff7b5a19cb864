description: >-
  Counting only the partitions with lag saves eleven idle pods. The lag grows just as fast.
env: sim

topic: {partitions: 12}
load: {rate: "200:5m", keys: "hot:1"}
consumer: {workTime: 20ms, commitInterval: 1s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: 12
    pollingInterval: 5
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "100"
          limitToPartitionsWithLag: "true" # The change.

expect:
  - replicas: {from: 1m, min: 1, max: 1}
  - finalLag: {min: 45000}
