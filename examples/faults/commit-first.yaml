description: A consumer that commits before it processes is killed with a backlog. This scenario fails.
manifests: [scaledobject.yaml]
topic: {partitions: 4}
load: {rate: "400:15s,0:25s"}
consumer: {workTime: 20ms, commitInterval: 1s, commitFirst: true, sessionTimeout: 10s}
faults:
  - {at: 10s, kill: 1}
expect:
  - lost: {max: 0}
