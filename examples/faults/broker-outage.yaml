description: The broker is away for 15 s. No replica is taken away meanwhile, and nothing is lost.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "40:50s,0:40s"}
consumer: {workTime: 20ms, commitInterval: 1s}
faults:
  - {at: 10s, stopBroker: true, for: 15s}
expect:
  - replicas: {min: 2}
  - waitMaxSeconds: {min: 12}
  - consumed: {min: 2000}
  - lost: {max: 0}
