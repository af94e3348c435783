apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: function-app-dependencies
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: function-app-dependencies
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
