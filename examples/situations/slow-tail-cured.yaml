description: >-
  With a lower threshold the pods stay until the work is nearly done, and cooperative assignment keeps a departure
  from stalling the others.
env: sim

topic: {partitions: 20}
load: {rate: "0:90m"}
initial: {replicas: 20, backlog: 100000} # 1,000 s of work for 20 pods.
consumer: {workTime: 200ms, rebalance: cooperative, rebalanceStall: 30s}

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
          lagThreshold: "500" # The cure.

expect:
  - drainSeconds: {max: 1010}
