# One replica while there is something to do, and none otherwise.
apiVersion: v1
kind: Secret
metadata: {name: kafka-login}
stringData:
  username: exporter
  password: your-password
  ca: your-ca-certificate
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: kafka-login}
spec:
  secretTargetRef:
    - {parameter: username, name: kafka-login, key: username}
    - {parameter: password, name: kafka-login, key: password}
    - {parameter: ca, name: kafka-login, key: ca}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: exporter}
spec:
  selector:
    matchLabels: {app: exporter}
  template:
    metadata:
      labels: {app: exporter}
    spec:
      containers:
        - name: exporter
          image: registry.example/exporter:1
          envFrom:
            - {prefix: KAFKA_, secretRef: {name: kafka-login}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: exporter}
spec:
  scaleTargetRef: {name: exporter}
  minReplicaCount: 0
  maxReplicaCount: 1
  pollingInterval: 10
  cooldownPeriod: 30
  triggers:
    - type: kafka
      authenticationRef: {name: kafka-login}
      metadata:
        bootstrapServers: kafka.example:9093
        consumerGroup: exporter
        topic: export-requests
        sasl: scram_sha512
        tls: enable
        # This is what wakes the replica. With a maximum of 1, lagThreshold has no effect.
        activationLagThreshold: "0"
        # Under "latest", a partition that never had a record, and so has no commit, would keep the replica up.
        offsetResetPolicy: earliest
