name: idle-to-zero
description: An idle consumer must go to zero after the cooldown and not before, stay there, and wake for one record.

topic: {partitions: 3}
load: {rate: "20:20s,0:45s,1:1s,0:19s"} # 400 records, silence, then a single record at 65s.
consumer: {workTime: 20ms, commitInterval: 3s} # Slower than the polls, so no two in a row can both find no lag.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 0
    maxReplicaCount: 3
    pollingInterval: 2
    cooldownPeriod: 20
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleUp:
            policies: [{type: Pods, value: 3, periodSeconds: 15}]
          scaleDown: {stabilizationWindowSeconds: 30}
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092 # Never contacted: a run puts its own broker here.
          consumerGroup: orders
          topic: orders
          lagThreshold: "500"
          offsetResetPolicy: earliest

expect:
  - replicas: {from: 15s, to: 37s, min: 1} # The last poll that sees lag comes at about 20s.
  - replicas: {from: 52s, to: 65s, max: 0}
  - reaches: {replicas: 1, from: 65s, by: 77s}
  - consumed: {min: 401}
  - lost: {max: 0}
