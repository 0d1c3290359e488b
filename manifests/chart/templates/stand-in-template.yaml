{{- if .Values.standIns.enabled }}
{{- if not .Values.wholeCards.enabled }}
{{- fail "standIns.enabled needs wholeCards.enabled" }}
{{- end }}
# Below ordinary pods, but not below -10, where the cluster autoscaler stops adding nodes.
{{ include "gpushare.idle.template" (dict "root" . "role" "stand-in" "priority" -1
     "description" "For the pending pods that make the cluster autoscaler add a GPU node.") }}
    # Nobody serves this name, so a stand-in never takes the card that it has asked for.
    schedulerName: gpushare-stand-in
{{- end }}
