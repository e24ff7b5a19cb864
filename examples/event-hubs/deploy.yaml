# Manifests of KEDA 1, as tutorials for Event Hubs still give them. KEDA 2 does not serve this API:
# "lagrig check --convert deploy.yaml" prints the two KEDA objects in today's.
apiVersion: v1
kind: Secret
metadata: {name: event-hubs}
stringData:
  authMode: sasl_plaintext # Despite its name, PLAIN over TLS.
  username: $ConnectionString
  password: Endpoint=sb://your-namespace.servicebus.windows.net/;SharedAccessKeyName=consumer;SharedAccessKey=your-key
---
apiVersion: keda.k8s.io/v1alpha1
kind: TriggerAuthentication
metadata: {name: event-hubs}
spec:
  secretTargetRef:
    - {parameter: authMode, name: event-hubs, key: authMode}
    - {parameter: username, name: event-hubs, key: username}
    - {parameter: password, name: event-hubs, key: password}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: telemetry}
spec:
  selector:
    matchLabels: {app: telemetry}
  template:
    metadata:
      labels: {app: telemetry}
    spec:
      containers:
        - name: telemetry
          image: registry.example/telemetry:1
          env:
            - name: CONNECTION_STRING
              valueFrom:
                secretKeyRef: {name: event-hubs, key: password}
---
apiVersion: keda.k8s.io/v1alpha1
kind: ScaledObject
metadata:
  name: telemetry
  labels: {deploymentName: telemetry}
spec:
  scaleTargetRef: {deploymentName: telemetry}
  maxReplicaCount: 10
  pollingInterval: 15
  cooldownPeriod: 100
  triggers:
    - type: kafka
      authenticationRef: {name: event-hubs}
      metadata:
        brokerList: your-namespace.servicebus.windows.net:9093
        consumerGroup: $Default
        topic: telemetry
        lagThreshold: "10"
