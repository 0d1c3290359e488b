{{- $monitoring := .Values.monitoring }}
{{- $programs := list (ternary "gpushare-scheduler" "" (empty .Values.scheduler.externalUser)) (ternary "gpushare-agent" "" .Values.agent.enabled) }}
{{- range $group, $wanted := dict "monitoring.coreos.com" $monitoring.monitors "azmonitoring.coreos.com" $monitoring.azureMonitors }}
{{- range $program := ternary (compact $programs) list $wanted }}
---
apiVersion: {{ $group }}/v1
kind: PodMonitor
metadata:
  namespace: {{ $.Release.Namespace }}
  {{- include "gpushare.metadata" $program | nindent 2 }}
    {{- with $monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $program }}
  {{- if eq $group "azmonitoring.coreos.com" }}
  # Azure's limits.
  labelLimit: 63
  labelNameLengthLimit: 511
  labelValueLengthLimit: 1023
  {{- end }}
  podMetricsEndpoints:
    - port: http
      interval: {{ $monitoring.interval }}
      # A series' namespace, pod and container are those of the workload that it is about.
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ $program }}}
        {{- if eq $program "gpushare-agent" }}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        {{- end }}
{{- end }}
{{- end }}
