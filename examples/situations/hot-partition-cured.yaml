description: >-
  No replica count drains a hot partition. Keys that spread over the partitions do.
env: sim

topic: {partitions: 12}
load: {rate: "200:5m", keys: "uniform:10000"} # The cure.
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

expect:
  - drained: {by: 1m}
  - finalLag: {max: 300}
