name: threads
description: Four group members in one replica carry the peak, as long as one machine has room for them.
topic: {partitions: 4}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s, threads: 4}
initial: {replicas: 1}
expect:
  - peakReplicas: {max: 1}
  - waitP99Seconds: {max: 5}
  - lost: {max: 0}
