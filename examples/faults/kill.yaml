description: A replica dies. Its partitions wait out its session, and what it had not committed is done again.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "6:50s,0:30s"}
consumer: {workTime: 20ms, commitInterval: 30s, sessionTimeout: 10s}
faults:
  - {at: 10s, kill: 1}
expect:
  - replicas: {to: 10s, min: 2}
  - reaches: {replicas: 2, from: 13s, by: 25s}
  - waitMaxSeconds: {min: 8}
  - duplicates: {min: 1}
  - consumed: {min: 300}
  - lost: {max: 0}
