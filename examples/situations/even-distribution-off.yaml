description: >-
  Without the option there are 13 pods. The busiest has two partitions, as it would among 12.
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

expect:
  - replicas: {from: 80s, min: 13, max: 13}
