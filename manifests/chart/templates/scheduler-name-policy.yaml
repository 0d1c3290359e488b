{{- if .Values.admission.enabled }}
# Only a warning: the agent finds a card for such a pod, if its node has one with room.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "gpushare.metadata" "gpushare-scheduler-name" | nindent 2 }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      {{- include "gpushare.workloadRules" . | nindent 6 }}
  variables:
    - name: pod
      expression: {{ include "gpushare.cel.pod" "object" | quote }}
    - name: asks
      expression: >-
        {{- include "gpushare.cel.asks" "variables.pod" | nindent 8 }}
  validations:
    - expression: >-
        variables.pod.spec.schedulerName in {{ toJson .Values.scheduler.names }} ||
        variables.asks.all(ask, ask.units + ask.shares == 0.0)
      message: >-
        a GPU share that another scheduler places can land on a node where no card has room:
        set schedulerName: {{ first .Values.scheduler.names }} in the pod's spec
---
{{ include "gpushare.policyBinding" (list "gpushare-scheduler-name" "Warn") }}
{{- end }}
