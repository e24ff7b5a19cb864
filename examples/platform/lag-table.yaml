description: The replicas that each lag gives, between 1 and 10 at a threshold of 50.
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 10
    triggers:
      - type: kafka
        metadata:
          bootstrapServers: kafka.example:9092
          consumerGroup: orders
          topic: orders
          lagThreshold: "50"
topic: {partitions: 12}
# No record is finished within the run, so the lag is exactly what has been sent. It rises every 25 s.
consumer: {workTime: 1h}
load: {rate: "55:1s,0:24s,1:1s,0:24s,54:1s,0:24s,1:1s,0:24s,54:1s,0:24s,1:1s,0:24s,334:1s,0:39s,500:1s,0:24s"}
expect:
  - replicas: {to: 25s, min: 1, max: 1}                # lag 55
  - replicas: {from: 45s, to: 75s, min: 2, max: 2}     # 56, then 110
  - replicas: {from: 95s, to: 125s, min: 3, max: 3}    # 111, then 165
  - replicas: {from: 145s, to: 150s, min: 4, max: 4}   # 166
  - replicas: {from: 150s, to: 164s, max: 8}           # 500: one sync at most doubles the count
  - replicas: {from: 185s, min: 10, max: 10}           # 500, then 1,000
  - finalLag: {min: 1000, max: 1000}
