description: One partition stops on a record that always fails. Its lag drives the replicas to the maximum, to no effect.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "60:70s"}
consumer: {workTime: 20ms, commitInterval: 1s}
faults:
  - {at: 10s, blockPartition: 2}
expect:
  - replicas: {to: 10s, max: 2}
  - reaches: {replicas: 4, by: 65s}
  - waiting: {min: 850}
  - lost: {max: 0}
