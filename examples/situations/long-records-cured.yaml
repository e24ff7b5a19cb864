description: >-
  A grace period longer than one record lets every pod finish what it has begun.
env: sim

topic: {partitions: 4}
load: {rate: "0:25m"}
initial: {replicas: 4, backlog: 4} # One record for each pod.
consumer: {workTime: 10m, terminationGrace: 11m} # The cure.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 4
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "2"

expect:
  - waitMaxSeconds: {max: 11m}
  - lost: {max: 0}
  - duplicates: {max: 0}
