description: >-
  Each trigger asks for three pods. The HPA takes the largest request and not the sum, so the backlog of both topics
  gets three.
env: sim

topics:
  - {name: orders, partitions: 6, load: {rate: "0:90s"}}
  - {name: returns, partitions: 6, load: {rate: "0:90s"}}
initial: {replicas: 1, backlog: 600} # 300 on each topic.
consumer: {workTime: 10s}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: 12
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "100"
      - type: kafka
        metadata:
          bootstrapServers: kafka:9092
          consumerGroup: orders
          topic: returns
          lagThreshold: "100"

expect:
  - replicas: {from: 40s, min: 3, max: 3}
