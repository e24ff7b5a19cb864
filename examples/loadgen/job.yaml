# One profile, split over three pods. Replace the four capitalised words before applying it: see "Several machines"
# in docs/loadgen.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: loadgen
spec:
  completionMode: Indexed
  completions: 3 # The number of shards: here, in parallelism and in --shard.
  parallelism: 3
  # A shard that started again would send its records twice. One that fails leaves the others running.
  backoffLimitPerIndex: 0
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: loadgen
          image: IMAGE
          args:
            - --brokers=BROKERS
            - --topic=TOPIC
            - --rate=1k..30k:10s,30k:10s
            - --keys=zipf:1000
            - --shard=$(SHARD)/3
            - --start-at=START
            - --json
            # For TLS or SASL: kubectl create secret generic loadgen --from-file=client.properties
            # - --config=/etc/loadgen/client.properties
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            # No CPU limit: throttling would show as latency.
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: client, mountPath: /etc/loadgen, readOnly: true}
      volumes:
        - name: client
          secret: {secretName: loadgen, optional: true}
