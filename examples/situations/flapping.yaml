description: >-
  The load is steady, but each change of members stalls the group for 15 s. The lag from that asks for the maximum,
  the drained lag asks for one pod, and so on without end.
env: sim

topic: {partitions: 12}
load: {rate: "450:30m"}
consumer: {workTime: 10ms, startup: 20s, commitInterval: 1s, rebalance: eager, rebalanceStall: 15s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 12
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
          lagThreshold: "500"

expect:
  - reversals: {min: 10}
  - rebalances: {min: 30}
  - waitP99Seconds: {min: 30}
