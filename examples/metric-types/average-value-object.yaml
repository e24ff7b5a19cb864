# For a total that the replicas share: one replica for every 5 jobs.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: renderer}
spec:
  scaleTargetRef: {name: renderer}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.example:9090
        query: sum(jobs_waiting)
        threshold: "5"
