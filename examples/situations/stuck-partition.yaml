description: >-
  One record keeps failing, so its partition never commits. The workload climbs to the maximum and stays there, though
  one pod could carry the load.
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

expect:
  - replicas: {from: 0s, to: 30s, max: 1}
  - replicas: {from: 90s, min: 6}
  - waiting: {min: 5600}
