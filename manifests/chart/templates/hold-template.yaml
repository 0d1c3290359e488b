{{- if .Values.wholeCards.enabled }}
# The highest priority below the critical ones: a lower hold would be preempted, and for a critical one
# the kubelet would kill a user's pod.
{{ include "gpushare.idle.template" (dict "root" . "role" "hold" "priority" 1000000000
     "description" "For the pods that show other schedulers that a card is shared.") }}
    tolerations:
      - operator: Exists
{{- end }}
