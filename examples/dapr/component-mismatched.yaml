apiVersion: dapr.io/v1alpha1
kind: Component
metadata: {name: kafka}
spec:
  type: pubsub.kafka
  version: v1
  metadata:
    - {name: brokers, value: "kafka.production.svc:9092"}
    - {name: authType, value: none}
    - {name: consumerID, value: order-handlers} # The trigger watches order-processors.
