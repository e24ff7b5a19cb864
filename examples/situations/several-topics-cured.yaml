description: >-
  One trigger without a topic adds up every topic that the group has commits on, and asks for six.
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
          lagThreshold: "100" # The cure is that there is no topic.

expect:
  - replicas: {from: 40s, min: 6, max: 6}
