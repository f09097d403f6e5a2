# A configuration file for kube-state-metrics, not a Kubernetes object. See docs/monitoring.md.
kind: CustomResourceStateMetrics
spec:
  resources:
    - groupVersionKind: {group: heatstack.dev, version: v1, kind: HeatStack}
      metricNamePrefix: kube_heatstack
      labelsFromPath:
        namespace: [metadata, namespace]
        stack: [metadata, name]
      metrics:
        - name: status_condition
          help: 1 if this condition of the HeatStack is True.
          each:
            type: Gauge
            gauge:
              path: [status, conditions]
              valueFrom: [status]
              labelsFromPath:
                type: [type]
                reason: [reason]
