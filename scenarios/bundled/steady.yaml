name: steady
description: Under a constant load, replicas must settle well below the maximum and stay there, with bounded lag.

topic: {partitions: 12}
load: {rate: "140:150s"}
consumer: {workTime: 20ms, commitInterval: 1s} # 50 records/s a replica, so the load needs 3.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 12
    pollingInterval: 2
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleUp:
            policies: [{type: Pods, value: 12, periodSeconds: 15}]
          scaleDown: {stabilizationWindowSeconds: 30} # A longer one would hold an overshoot until the lag is gone.
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092 # Never contacted: a run puts its own broker here.
          consumerGroup: orders
          topic: orders
          lagThreshold: "900"
          offsetResetPolicy: earliest

expect:
  - replicas: {from: 60s, to: 150s, min: 2, max: 5} # More than two scale-down windows.
  - lag: {from: 60s, to: 150s, max: 3500}
  - lost: {max: 0}
