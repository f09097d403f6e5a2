# Apart from deploy/, because it needs the Prometheus Operator's CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heatstack-system
resources:
  - service-monitor.yaml
  - prometheus-rule.yaml
configMapGenerator:
  - name: heatstack-dashboard
    files:
      - heatstack.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        # What Grafana's dashboard sidecar looks for.
        grafana_dashboard: "1"
