apiVersion: keda.k8s.io/v1alpha1
kind: ScaledObject
metadata: {name: orders}
spec:
  scaleTargetRef: {deploymentName: orders}
  triggers:
    - type: kafka
      metadata: {brokerList: "kafka.kafka.svc:9092", consumerGroup: billing, topic: orders, lagThreshold: "100"}
