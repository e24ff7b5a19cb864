description: The autoscaler asks for four replicas, and the namespace has room for three.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "190:60s"}
consumer: {workTime: 20ms, commitInterval: 1s}
faults:
  - {at: 0s, quota: 3}
expect:
  - reaches: {replicas: 3, by: 45s}
  - peakReplicas: {max: 3}
  - lost: {max: 0}
