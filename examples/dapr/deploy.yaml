# The application as it is deployed in production, where Dapr injects the sidecar.
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout}
spec:
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
      annotations:
        dapr.io/enabled: "true"
        dapr.io/app-id: checkout
        dapr.io/app-port: "8080"
    spec:
      containers:
        - name: checkout
          image: registry.example/checkout:1
          env:
            - {name: OUTPUT_TOPIC, value: receipts}
---
apiVersion: dapr.io/v2alpha1
kind: Subscription
metadata: {name: orders}
scopes: [checkout]
spec:
  pubsubname: kafka
  topic: new-orders
  routes: {default: /orders}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: checkout}
spec:
  scaleTargetRef: {name: checkout}
  maxReplicaCount: 10
  pollingInterval: 5
  cooldownPeriod: 20
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka.production.svc:9092
        consumerGroup: order-processors
        topic: new-orders
        lagThreshold: "5"
