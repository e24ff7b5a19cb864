name: checkout-spike
topic: {partitions: 12}
load: {rate: "0:5s,500:90s,0:90s"}
consumer: {workTime: 10ms, commitInterval: 1s}
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: checkout}
  spec:
    scaleTargetRef: {name: checkout}
    pollingInterval: 5
    cooldownPeriod: 30
    maxReplicaCount: 12
    triggers:
      - type: kafka
        metadata: {bootstrapServers: "kafka.kafka.svc:9092", consumerGroup: checkout, topic: orders, lagThreshold: "100"}
expect:
  - lost: {max: 0}
