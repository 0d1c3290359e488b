{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
# The kubelet's probes and a port-forward do not pass through it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.metadata" "gpushare" | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: gpushare
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty "from" would admit everyone. */}}
  {{- with $policy.scrapers }}
  ingress:
    - ports:
        - port: http
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        {{- range $policy.apiServerPorts }}
        - {port: {{ int . }}, protocol: TCP}
        {{- end }}
{{- end }}
