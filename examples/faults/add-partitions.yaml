description: Two partitions cap the replicas at two, until there are four.
manifests: [scaledobject.yaml]
topic: {partitions: 2}
load: {rate: "150:80s"}
consumer: {workTime: 20ms, commitInterval: 1s}
initial: {backlog: 1000}
faults:
  - {at: 25s, addPartitions: 2}
expect:
  - replicas: {to: 25s, max: 2}
  - reaches: {replicas: 4, by: 65s}
  - lost: {max: 0}
