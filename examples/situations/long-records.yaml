description: >-
  Kubernetes removes pods without knowing which are busy. Two are killed halfway through a record, which another pod
  must start again once its own is done.
env: sim

topic: {partitions: 4}
load: {rate: "0:25m"}
initial: {replicas: 4, backlog: 4} # One record for each pod.
consumer: {workTime: 10m, terminationGrace: 5m}

scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 4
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
          lagThreshold: "2"

expect:
  - waitMaxSeconds: {min: 19m}
  - lost: {max: 0}
