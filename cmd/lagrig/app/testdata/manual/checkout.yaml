env: sim
topic: {partitions: 6}
load: {rate: "0:2s,50:10s"}
consumer: {workTime: 10ms}
manifests: [deploy]
expect:
  - waitP99Seconds: {max: 30}
  - lost: {max: 0}
