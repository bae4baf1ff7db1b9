apiVersion: v1
kind: Namespace
metadata:
  name: team
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: worker
  namespace: team
  labels:
    tier: bronze
  annotations:
    pulumi.com/skipAwait: "true"
