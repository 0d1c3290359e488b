{{- if .Values.admission.enabled }}
{{- /* Aliyun's plugin must still be able to change ALIYUN_COM_GPU_MEM_ASSIGNED and _ASSUME_TIME. */}}
{{- $cardChanges := include "gpushare.cel.changed" (dict
      "annotations" (list "gpushare.dev/allocation" "scheduler.framework.gpushare.allocation" "ALIYUN_COM_GPU_MEM_IDX")
      "labels" (list "aliyun.com/gpu-count")) }}
{{- $markChanges := include "gpushare.cel.changed" (dict
      "annotations" (list "gpushare.dev/evict" "gpushare.dev/held-card")
      "labels" (list "gpushare.dev/role")) }}
# The scheduler trusts what is recorded on a pod, and keeps no other books.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "gpushare.metadata" "gpushare-records" | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      # Labels and annotations can be changed through the status too.
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status]}
  matchConditions:
    - name: is-checked
      expression: {{ include "gpushare.cel.isChecked" . | squote }}
    {{- if .Values.agent.enabled }}
    # It has a policy of its own.
    - name: not-the-agent
      expression: request.userInfo.username != '{{ include "gpushare.agent.user" . }}'
    {{- end }}
    - name: not-the-making-of-a-hold-or-stand-in
      expression: {{ printf "request.operation != 'CREATE' || request.userInfo.username != %q" (include "gpushare.scheduler.user" .) | quote }}
    - name: changes-a-record
      expression: >-
        size({{ $cardChanges | nindent 8 }} +{{ $markChanges | nindent 8 }}) > 0
  variables:
    - name: isBound
      expression: request.operation == 'UPDATE' && has(oldObject.spec.nodeName)
    - name: cardChanges
      expression: >-
        {{- $cardChanges | nindent 8 }}
    - name: markChanges
      expression: >-
        {{- $markChanges | nindent 8 }}
  validations:
    - expression: "!variables.isBound || size(variables.cardChanges) == 0"
      reason: Forbidden
      messageExpression: >-
        variables.cardChanges[0] + ' says which cards a bound pod holds: leave it as it is, or replace the pod'
    - expression: size(variables.markChanges) == 0
      reason: Forbidden
      messageExpression: >-
        variables.markChanges[0] + ' is for gpushare alone to write: ' +
        (request.operation == 'CREATE' ? 'remove it from the manifest' : 'leave it as it is')
---
{{ include "gpushare.policyBinding" (list "gpushare-records" "Deny") }}
{{- end }}
