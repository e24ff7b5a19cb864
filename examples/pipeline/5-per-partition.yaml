name: per partition
description: The replicas follow the partition count, from two to four.
topic: {partitions: 2}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s}
initial: {replicas: 2}
faults:
  - {at: 30s, addPartitions: 2}
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: pipeline}
  spec:
    scaleTargetRef: {name: pipeline}
    minReplicaCount: 1
    maxReplicaCount: 32
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka.example:9092
          consumerGroup: pipeline
          topic: events
          # Any traffic asks for more replicas than there are partitions, so KEDA's cap sets the count.
          lagThreshold: "1"
expect:
  - replicas: {to: 30s, min: 2, max: 2}
  - replicas: {from: 55s, min: 4, max: 4}
  - drained: {by: 150s}
  - lost: {max: 0}
