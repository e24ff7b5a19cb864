name: on demand
description: The replicas follow the lag, up to four and back to one.
topic: {partitions: 4}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s}
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: pipeline}
  spec:
    scaleTargetRef: {name: pipeline}
    minReplicaCount: 1
    maxReplicaCount: 4
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown: {stabilizationWindowSeconds: 30}
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka.example:9092
          consumerGroup: pipeline
          topic: events
          lagThreshold: "20"
expect:
  - replicas: {to: 30s, max: 1}
  - reaches: {replicas: 4, by: 65s}
  - finalReplicas: {max: 1}
  - drained: {by: 150s}
  - lost: {max: 0}
