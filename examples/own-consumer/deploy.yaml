# The application as it is deployed in production.
apiVersion: v1
kind: ConfigMap
metadata: {name: invoicer}
data:
  KAFKA_BROKERS: kafka.production.svc:9092
  KAFKA_GROUP: invoicer
  ORDERS_TOPIC: orders
  INVOICES_TOPIC: invoices
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: invoicer}
spec:
  selector:
    matchLabels: {app: invoicer}
  template:
    metadata:
      labels: {app: invoicer}
    spec:
      containers:
        - name: invoicer
          image: registry.example/invoicer:1.4.2
          envFrom:
            - configMapRef: {name: invoicer}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: invoicer}
spec:
  scaleTargetRef: {name: invoicer}
  maxReplicaCount: 6
  pollingInterval: 5
  cooldownPeriod: 60
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka.production.svc:9092
        consumerGroup: invoicer
        topic: orders
        lagThreshold: "100"
        offsetResetPolicy: earliest
