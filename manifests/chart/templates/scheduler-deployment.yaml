{{- $scheduler := .Values.scheduler }}
{{- if not $scheduler.externalUser }}
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "gpushare.scheduler.metadata" . | nindent 2 }}
spec:
  # There is no leader election: two copies at once could book the same card.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "gpushare.scheduler.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "gpushare.scheduler.labels" . | nindent 8 }}
    spec:
      serviceAccountName: gpushare-scheduler
      priorityClassName: {{ quote $scheduler.priorityClassName }}
      # The binds in flight get about 20 s to finish.
      terminationGracePeriodSeconds: 30
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: scheduler
          image: {{ required "scheduler.image must name an image" $scheduler.image | quote }}
          args:
            - "--listen=:9410"
            {{- range $scheduler.names }}
            - {{ printf "--scheduler-name=%v" . | quote }}
            {{- end }}
            - {{ printf "--policy=%v" $scheduler.policy | quote }}
            - {{ printf "--preemption=%s" (ternary "on" "off" $scheduler.preemption.enabled) | quote }}
            {{- range $scheduler.preemption.protectedNamespaces }}
            - {{ printf "--protect-namespace=%v" . | quote }}
            {{- end }}
            - {{ printf "--log-level=%v" $scheduler.logLevel | quote }}
            - {{ printf "--log-format=%v" $scheduler.logFormat | quote }}
            {{- range $scheduler.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: http
              containerPort: 9410
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml $scheduler.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # A fatal error is one line on stderr; this shows it in `kubectl describe`.
          terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        {{- toYaml $scheduler.nodeSelector | nindent 8 }}
      affinity:
        {{- toYaml $scheduler.affinity | nindent 8 }}
      tolerations:
        {{- toYaml $scheduler.tolerations | nindent 8 }}
{{- end }}
