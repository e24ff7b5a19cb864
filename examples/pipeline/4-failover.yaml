name: failover
description: One of four replicas is killed at the peak. Its partition waits out the session, and another takes over.
topic: {partitions: 4}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s, sessionTimeout: 10s}
initial: {replicas: 4}
faults:
  - {at: 50s, kill: 1}
expect:
  - replicas: {from: 60s, min: 4}
  - waitMaxSeconds: {min: 8, max: 25}
  - drained: {by: 130s}
  - lost: {max: 0}
