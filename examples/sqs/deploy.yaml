apiVersion: v1
kind: Secret
metadata: {name: aws}
stringData:
  AWS_ACCESS_KEY_ID: your-key-id
  AWS_SECRET_ACCESS_KEY: your-secret-key
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: aws}
spec:
  # On EKS, write "podIdentity: {provider: aws}" in place of these.
  secretTargetRef:
    - {parameter: awsAccessKeyID, name: aws, key: AWS_ACCESS_KEY_ID}
    - {parameter: awsSecretAccessKey, name: aws, key: AWS_SECRET_ACCESS_KEY}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: thumbnails}
spec:
  selector:
    matchLabels: {app: thumbnails}
  template:
    metadata:
      labels: {app: thumbnails}
    spec:
      containers:
        - name: worker
          image: registry.example/worker:1
          args: [sqs, "--queue-url=$(QUEUE_URL)", --work-time=20s]
          env:
            - {name: QUEUE_URL, value: "https://sqs.eu-west-1.amazonaws.com/123456789012/thumbnails"}
          envFrom:
            - secretRef: {name: aws}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: thumbnails}
spec:
  scaleTargetRef: {name: thumbnails}
  maxReplicaCount: 10
  pollingInterval: 5
  cooldownPeriod: 30
  triggers:
    - type: aws-sqs-queue
      authenticationRef: {name: aws}
      metadata:
        queueURLFromEnv: QUEUE_URL
        awsRegion: eu-west-1
        queueLength: "2"
