description: >-
  Every record has the same key. The workload goes to the maximum, one pod does all the work, and the lag grows by 150
  records a second.
env: sim

topic: {partitions: 12}
load: {rate: "200:5m", keys: "hot:1"}
consumer: {workTime: 20ms, commitInterval: 1s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: 12
    pollingInterval: 5
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "100"

expect:
  - replicas: {from: 1m, min: 12}
  - finalLag: {min: 45000}
