name: one consumer
description: The topic absorbs what one consumer cannot keep up with, until retention drops records unread.
topic: {partitions: 4, retention: 30s}
load: {rate: "10:30s,60:70s,10:80s"}
consumer: {workTime: 50ms, commitInterval: 1s}
initial: {replicas: 1}
expect:
  - lag: {to: 30s, max: 50}
  - peakLag: {min: 1000}
  - expired: {min: 1}
