# kind insists on creating something here. The network itself is /etc/cni/net.d/10-pods.conflist.
apiVersion: v1
kind: ConfigMap
metadata: {name: pod-network, namespace: kube-system}
data: {plugin: ptp, enforcesNetworkPolicy: "false"}
