name: partition-cap
description: The load is too much for one replica per partition. Replicas must level off there, short of the maximum.

topic: {partitions: 4}
load: {rate: "0:5s,300:70s"}
consumer: {workTime: 20ms, commitInterval: 1s} # Four replicas finish 200 records/s of the 300.

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 0
    maxReplicaCount: 10
    pollingInterval: 2
    cooldownPeriod: 10
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleUp:
            policies: [{type: Pods, value: 10, periodSeconds: 15}]
          scaleDown: {stabilizationWindowSeconds: 30}
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092 # Never contacted: a run puts its own broker here.
          consumerGroup: orders
          topic: orders
          lagThreshold: "50"
          offsetResetPolicy: earliest

expect:
  - reaches: {replicas: 4, by: 35s}
  - peakReplicas: {max: 5} # KEDA's cap rounds down and the HPA rounds up, which can let one more through.
  - replicas: {from: 60s, to: 75s, min: 4, max: 4}
  - lost: {max: 0}
