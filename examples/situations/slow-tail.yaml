description: >-
  Replicas follow the shrinking backlog down, and each departure stalls all the rest. The batch takes far longer than
  the 1,000 s that 20 steady pods need.
env: sim

topic: {partitions: 20}
load: {rate: "0:90m"}
initial: {replicas: 20, backlog: 100000} # 1,000 s of work for 20 pods.
consumer: {workTime: 200ms, rebalance: eager, rebalanceStall: 30s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: 20
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "5000"

expect:
  - drainSeconds: {min: 1500}
  - rebalances: {min: 10}
