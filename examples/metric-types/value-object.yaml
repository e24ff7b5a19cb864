# For a figure that more replicas bring down: the ready replicas, times the figure over 5.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: renderer}
spec:
  scaleTargetRef: {name: renderer}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: prometheus
      metricType: Value
      metadata:
        serverAddress: http://prometheus.example:9090
        query: max(oldest_job_age_seconds)
        threshold: "5"
