description: >-
  A minimum that carries the steady load, with two partitions to a pod, leaves no reason to rebalance. The longer
  window and the small steps keep a passing burst from starting the cycle.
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
    minReplicaCount: 6 # The cure.
    maxReplicaCount: 12
    advanced:
      horizontalPodAutoscalerConfig:
        behavior:
          scaleDown:
            stabilizationWindowSeconds: 600
            policies: [{type: Pods, value: 2, periodSeconds: 300}]
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "500"

expect:
  - reversals: {max: 0}
  - rebalances: {max: 0}
  - waitP99Seconds: {max: 1}
