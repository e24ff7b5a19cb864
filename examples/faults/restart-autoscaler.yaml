description: The autoscaler is killed between two steps of the load. It scales nothing in, and meets the second.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "40:20s,180:60s"}
consumer: {workTime: 20ms, commitInterval: 1s}
faults:
  - {at: 18s, restartAutoscaler: true}
expect:
  - replicas: {min: 2}
  - reaches: {replicas: 4, by: 65s}
  - reversals: {max: 0}
  - lost: {max: 0}
