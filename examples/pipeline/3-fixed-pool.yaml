name: fixed pool
description: Six replicas on four partitions are no faster than four. Two are paid for and idle.
topic: {partitions: 4}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s}
initial: {replicas: 6}
expect:
  - replicas: {min: 6, max: 6}
  - waitP99Seconds: {max: 5}
  - lost: {max: 0}
