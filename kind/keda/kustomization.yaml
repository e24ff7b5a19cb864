# KEDA as it is released, less the admission webhook, on images that are in the node.
resources:
  - config/general
  - config/crd
  - config/service_account
  - config/rbac
  - config/manager
  - config/metrics-server
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/imagePullPolicy, value: Never}
      - {op: replace, path: /spec/template/spec/containers/0/readinessProbe/initialDelaySeconds, value: 0}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/periodSeconds, value: 2}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/failureThreshold, value: 30}
      - {op: remove, path: /spec/template/spec/containers/0/livenessProbe}
  - target: {kind: Deployment, name: keda-operator}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/image, value: %q}
      - {op: test, path: /spec/template/spec/containers/0/args/0, value: --leader-elect}
      - {op: remove, path: /spec/template/spec/containers/0/args/0}
  # Cron triggers need time zones, which an image from packages lacks. Go tries $ZONEINFO before the image's own.
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: keda-operator, namespace: keda}
      spec:
        template:
          spec:
            containers:
              - name: keda-operator
                env: [{name: ZONEINFO, value: /zoneinfo}]
                volumeMounts: [{name: zoneinfo, mountPath: /zoneinfo, readOnly: true}]
            volumes:
              - {name: zoneinfo, hostPath: {path: /usr/share/zoneinfo, type: DirectoryOrCreate}}
  - target: {kind: Deployment, name: keda-metrics-apiserver}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/image, value: %q}
