{{- if .Values.admission.enabled }}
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
  variables:
    - name: before
      expression: "request.operation == 'CREATE' ? dyn({}) : dyn(oldObject.metadata)"
    - name: isBound
      expression: request.operation == 'UPDATE' && has(oldObject.spec.nodeName)
    # Aliyun's plugin must still be able to change ALIYUN_COM_GPU_MEM_ASSIGNED and _ASSUME_TIME.
    - name: cardChanges
      expression: >-
        {{ include "gpushare.cel.changed" (list "annotations" "gpushare.dev/allocation" "scheduler.framework.gpushare.allocation" "ALIYUN_COM_GPU_MEM_IDX") }} +
        {{ include "gpushare.cel.changed" (list "labels" "aliyun.com/gpu-count") }}
    - name: markChanges
      expression: >-
        {{ include "gpushare.cel.changed" (list "annotations" "gpushare.dev/evict" "gpushare.dev/held-card") }} +
        {{ include "gpushare.cel.changed" (list "labels" "gpushare.dev/role") }}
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
