apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop}
spec:
  scaleTargetRef: {name: orders}
  pollingInterval: 5
  cooldownPeriod: 30
  maxReplicaCount: 6
  triggers:
    - type: kafka
      metadata: {bootstrapServers: "kafka.kafka.svc:9092", consumerGroup: billing, topic: orders, lagThreshold: "100"}
