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
  matchConditions:
    - name: has-a-share
      expression: >-
        {{- include "gpushare.cel.hasShare" . | nindent 8 }}
  validations:
    - expression: >-
        ({{ include "gpushare.cel.pod" "object" }}).spec.schedulerName in {{ toJson .Values.scheduler.names }}
      message: >-
        a GPU share that another scheduler places can land on a node where no card has room:
        set schedulerName: {{ first .Values.scheduler.names }} in the pod's spec
---
{{ include "gpushare.policyBinding" (list "gpushare-scheduler-name" "Warn") }}
{{- end }}
