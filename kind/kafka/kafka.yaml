apiVersion: v1
kind: Service
metadata: {name: kafka}
spec:
  type: NodePort
  selector: {app.kubernetes.io/name: kafka}
  ports:
    - {name: cluster, port: {{.ClusterPort}}}
    - {name: host, port: {{.HostPort}}, nodePort: {{.NodePort}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kafka}
spec:
  replicas: {{.Replicas}}
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: kafka}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kafka}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      containers:
        - name: kafka
          image: {{.Image}}
          imagePullPolicy: Never
          command: [sh, -c, {{printf "%q" .Script}}]
          terminationMessagePolicy: FallbackToLogsOnError
          # The request is the broker's share of a contended CPU. Without one, any busy pod would starve it.
          resources:
            requests: {cpu: 100m}
          readinessProbe:
            tcpSocket: {port: {{.ClusterPort}}}
            periodSeconds: 1
            failureThreshold: 60
          securityContext:
            runAsUser: 0 # The kubelet creates the data folder for root.
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data # On the node, so that records outlast the pod.
          hostPath: {path: {{.DataDir}}, type: DirectoryOrCreate}
