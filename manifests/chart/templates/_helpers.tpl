{{/* Names do not carry the release's name, because a cluster must run only one copy. */}}

{{- define "gpushare.scheduler.selector" -}}
app.kubernetes.io/name: gpushare-scheduler
{{- end }}

{{- define "gpushare.scheduler.labels" -}}
{{ include "gpushare.scheduler.selector" . }}
app.kubernetes.io/part-of: gpushare
{{- end }}

{{- define "gpushare.scheduler.metadata" -}}
name: gpushare-scheduler
labels:
  {{- include "gpushare.scheduler.labels" . | nindent 2 }}
{{- end }}

{{- define "gpushare.scheduler.user" -}}
{{ .Values.scheduler.externalUser | default (printf "system:serviceaccount:%s:gpushare-scheduler" .Release.Namespace) }}
{{- end }}

{{- define "gpushare.scheduler.subject" -}}
{{- with .Values.scheduler.externalUser -}}
{apiGroup: rbac.authorization.k8s.io, kind: User, name: {{ quote . }}}
{{- else -}}
{kind: ServiceAccount, namespace: {{ quote .Release.Namespace }}, name: gpushare-scheduler}
{{- end }}
{{- end }}

{{/* Of an object that is neither the scheduler's nor the agent's. Takes its name. */}}
{{- define "gpushare.metadata" -}}
name: {{ . }}
labels:
  app.kubernetes.io/part-of: gpushare
{{- end }}

{{/* Security contexts that pass the Pod Security level "restricted". */}}
{{- define "gpushare.restricted.pod" -}}
runAsNonRoot: true
runAsUser: 65532
runAsGroup: 65532
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "gpushare.restricted.container" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}
