{{- $roles := include "gpushare.idle.roles" . | fromJsonArray }}
{{- if $roles }}
# The namespace admits privileged pods, for the agent's sake, so whoever may create any pod in it owns
# every node. Fields are allowed by name: one that Kubernetes adds later is refused.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        # To preempt, it may delete any pod.
        operations: [CREATE{{ if not .Values.scheduler.preemption.enabled }}, DELETE{{ end }}]
        resources: [pods]
  matchConditions:
    - name: by-the-scheduler
      expression: {{ printf "request.userInfo.username == %q" (include "gpushare.scheduler.user" .) | quote }}
  variables:
    - {name: deletes, expression: "request.operation == 'DELETE'"}
    - {name: pod, expression: "dyn(variables.deletes ? oldObject : object)"}
    - {name: role, expression: "variables.pod.metadata.?labels[?'gpushare.dev/role'].orValue('')"}
    - {name: spec, expression: variables.pod.spec}
    - {name: container, expression: "variables.spec.containers[0]"}
  validations:
    - message: gpushare-scheduler may create and delete only its holds and stand-ins
      reason: Forbidden
      expression: >-
        variables.deletes ? variables.role != '' : variables.role in {{ toJson $roles }} &&
        variables.spec.?priorityClassName.orValue('') == 'gpushare-' + variables.role
    - message: a hold or a stand-in has no volumes, no token and none of the host's namespaces
      reason: Forbidden
      expression: >-
        variables.deletes ||
        variables.spec.all(field, field in [
        'containers', 'securityContext', 'imagePullSecrets', 'dnsPolicy', 'enableServiceLinks',
        'restartPolicy', 'terminationGracePeriodSeconds', 'priorityClassName', 'priority', 'preemptionPolicy',
        'serviceAccount', 'serviceAccountName', 'automountServiceAccountToken',
        'schedulerName', 'nodeName', 'nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints']) &&
        variables.spec.?serviceAccountName.orValue('default') == 'default' &&
        !variables.spec.?automountServiceAccountToken.orValue(true)
    - message: a hold or a stand-in runs only the scheduler's image, with --idle
      reason: Forbidden
      expression: >-
        variables.deletes ||
        size(variables.spec.containers) == 1 &&
        variables.container.all(field, field in [
        'name', 'image', 'imagePullPolicy', 'args', 'resources', 'securityContext',
        'terminationMessagePath', 'terminationMessagePolicy']) &&
        variables.container.image == {{ quote .Values.scheduler.image }} &&
        variables.container.?args.orValue([]) == ['--idle']
    - message: a hold or a stand-in keeps the security contexts of its template
      reason: Forbidden
      expression: >-
        variables.deletes ||
        variables.spec.?securityContext.orValue({}) == {{ include "gpushare.cel.map" (include "gpushare.restricted.pod" .) }} &&
        variables.container.?securityContext.orValue({}) == {{ include "gpushare.cel.map" (include "gpushare.restricted.container" .) }}
---
{{ include "gpushare.policyBinding" (list "gpushare-scheduler" "Deny") }}
{{- end }}
