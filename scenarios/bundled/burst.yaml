name: burst
description: A burst hits a consumer at zero. It must reach capacity in time, drain the backlog and return to zero.

topic: {partitions: 12}
load: {rate: "0:5s,250:40s,0:35s"}
consumer: {workTime: 20ms, commitInterval: 1s} # 50 records/s a replica, so the burst needs 6.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 0
    maxReplicaCount: 12
    pollingInterval: 2
    cooldownPeriod: 10
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleUp:
            policies: [{type: Pods, value: 12, periodSeconds: 15}]
          scaleDown: {stabilizationWindowSeconds: 45}
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092 # Never contacted: a run puts its own broker here.
          consumerGroup: orders
          topic: orders
          lagThreshold: "50"
          offsetResetPolicy: earliest

expect:
  - replicas: {from: 0s, to: 5s, max: 0}
  - reaches: {replicas: 6, by: 35s} # The HPA looks every 15s, so it may not see the burst until 22s.
  - timeToCapacitySeconds: {max: 30}
  - drained: {by: 65s}
  - zero: {by: 78s}
  - lost: {max: 0}
