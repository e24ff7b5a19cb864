description: Each record starts to take four times as long, and the same load needs twice the replicas.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "45:80s"}
consumer: {workTime: 20ms, commitInterval: 1s}
faults:
  - {at: 20s, slowConsumer: 4}
expect:
  - replicas: {to: 20s, max: 2}
  - reaches: {replicas: 4, by: 70s}
  - lost: {max: 0}
