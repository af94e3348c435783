# For the Prometheus Operator, and Grafana's dashboard sidecar.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crossplane-system
resources:
  - pod-monitor.yaml
  - prometheus-rule.yaml
configMapGenerator:
  - name: function-app-dependencies-dashboard
    files: [appdeps.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
