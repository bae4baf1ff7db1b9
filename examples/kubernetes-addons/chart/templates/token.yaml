apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-token
  namespace: {{ .Release.Namespace }}
data:
  token: {{ .Values.token | b64enc | quote }}
