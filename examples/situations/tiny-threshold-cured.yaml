description: >-
  A threshold of 40 s of one pod's work asks for three pods, and the HPA's own window brings them back in.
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
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown: {stabilizationWindowSeconds: 45} # The cure for the slow scale-in.
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "2000" # The cure for the jump to the maximum.

expect:
  - peakReplicas: {max: 3}
  - drained: {by: 80s}
  - replicas: {from: 2m, max: 1}
