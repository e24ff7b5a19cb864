{{- $namespace := printf "%q" .Namespace -}}
{{- $role := "ClusterRole" -}}
{{- if .Confined }}{{ $role = "Role" }}{{ else -}}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
{{ end -}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lag-autoscaler
  namespace: {{ $namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata:
  name: lag-autoscaler
{{- if .Confined }}
  namespace: {{ $namespace }}
{{- end }}
rules:
  - {apiGroups: [lagrig.io], resources: [scaledobjects], verbs: [list, watch]}
  - {apiGroups: [lagrig.io], resources: [scaledobjects/status], verbs: [patch]}
  - {apiGroups: [lagrig.io, keda.sh], resources: [triggerauthentications], verbs: [get]}
{{- if not .Confined }}
  - {apiGroups: [lagrig.io, keda.sh], resources: [clustertriggerauthentications], verbs: [get]}
{{- end }}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], verbs: [patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata:
  name: lag-autoscaler
{{- if .Confined }}
  namespace: {{ $namespace }}
{{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: lag-autoscaler}
subjects:
  - {kind: ServiceAccount, name: lag-autoscaler, namespace: {{ $namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lag-autoscaler-leader
  namespace: {{ $namespace }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [lag-autoscaler], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lag-autoscaler-leader
  namespace: {{ $namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lag-autoscaler-leader}
subjects:
  - {kind: ServiceAccount, name: lag-autoscaler, namespace: {{ $namespace }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lag-autoscaler
  namespace: {{ $namespace }}
  labels: {app.kubernetes.io/name: lag-autoscaler}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: lag-autoscaler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: lag-autoscaler}
    spec:
      serviceAccountName: lag-autoscaler
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: lag-autoscaler
          image: {{ printf "%q" .Image }}
          imagePullPolicy: {{ printf "%q" .PullPolicy }}
          args:
            - --namespace={{ .Namespace }}
{{- if .Confined }}
            - --confined
{{- end }}
            - --metrics-address=:8080
            - --health-address=:8081
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          resources:
            requests: {cpu: 20m, memory: 48Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
