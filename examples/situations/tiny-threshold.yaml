description: >-
  The threshold is 0.2 s of one pod's work, so any burst asks for the maximum. Scale-in then takes five minutes,
  because cooldownPeriod governs only the step to zero.
env: sim

topic: {partitions: 6}
load: {rate: "0:10s,5000:1s,0:7m"}
consumer: {workTime: 20ms, commitInterval: 1s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 5
    cooldownPeriod: 30
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "10"

expect:
  - replicas: {from: 50s, to: 320s, min: 5}
  - drained: {by: 70s}
  - finalReplicas: {max: 1}
