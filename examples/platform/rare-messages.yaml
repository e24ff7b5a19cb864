description: One message wakes one replica, which goes again after the cooldown. So does the next.
manifests: [rare-messages-deploy.yaml]
topic: {partitions: 3}
load: {rate: "0:10s,1:1s,0:79s,1:1s,0:79s"}
consumer: {workTime: 2s, commitInterval: 1s}
initial: {committed: false}
expect:
  - replicas: {to: 10s, max: 0}
  - replicas: {from: 25s, to: 40s, min: 1}
  - replicas: {from: 80s, to: 90s, max: 0}
  - replicas: {from: 105s, to: 120s, min: 1}
  - zero: {by: 160s}
  - consumed: {min: 2, max: 2}
  - waitMaxSeconds: {max: 25}
