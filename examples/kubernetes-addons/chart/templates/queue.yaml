apiVersion: example.com/v1
kind: Queue
metadata:
  name: {{ .Release.Name }}-default
  namespace: {{ .Release.Namespace }}
spec:
  size: {{ .Values.size }}
