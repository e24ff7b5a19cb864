---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ .Singular }}s.lagrig.io
spec:
  group: lagrig.io
  scope: {{ .Scope }}
  names:
    kind: {{ .Kind }}
    singular: {{ .Singular }}
    plural: {{ .Singular }}s
{{- if .Status }}
    shortNames: [lso]
{{- end }}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec: {{ .Spec.JSON }}
{{- if .Status }}
            status: {{ .Status.JSON }}
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Target, type: string, jsonPath: .spec.scaleTargetRef.name}
        - {name: Policy, type: string, jsonPath: .status.policy}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Active, type: string, jsonPath: '.status.conditions[?(@.type=="Active")].status'}
        - {name: Desired, type: integer, jsonPath: .status.desiredReplicas}
        - {name: Rule, type: string, jsonPath: .status.rule}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
{{- end }}
