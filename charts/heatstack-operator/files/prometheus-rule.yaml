# In the first two groups `namespace` is the operator's, which Prometheus adds. In the last it is the stack's.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: heatstack-operator
  labels:
    app.kubernetes.io/name: heatstack-operator
spec:
  groups:
    - name: heatstack-operator
      rules:
        - alert: HeatStackOperatorAbsent
          expr: absent(heatstack_leader)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No heatstack-operator is being scraped. Check its Pods and its ServiceMonitor.
        - alert: HeatStackOperatorWithoutLeader
          expr: max by (namespace, lease) (heatstack_leader) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica holds the Lease {{ $labels.lease }}, so its stacks are not being run.
        - alert: HeatStackOperatorCannotWatch
          expr: max by (namespace) (heatstack_unwatched_namespaces) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The operator cannot watch {{ $value }} namespace(s), so their stacks are not being run.
        - alert: HeatStackOperatorReconcileErrors
          expr: sum by (namespace) (heatstack_queue_depth{state="retrying"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The operator keeps failing to reconcile {{ $value }} stack(s). Its log says why.
        - alert: HeatStackOperatorOverloaded
          # A quantile would miss it: a blocked loop takes few samples.
          expr: rate(heatstack_event_loop_lag_seconds_sum[5m]) > 0.25
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The event loop of {{ $labels.pod }} is behind for {{ $value | humanizePercentage }} of the time.
        - alert: HeatStackCloudErrors
          expr: |
            sum by (namespace, service) (rate(heatstack_cloud_requests_total{code=~"5..|timeout|connection|certificate"}[5m]))
              / sum by (namespace, service) (rate(heatstack_cloud_requests_total[5m])) > 0.1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the requests to {{ $labels.service }} fail."
    - name: heatstacks
      rules:
        - alert: HeatStackOutOfReach
          expr: sum by (namespace, reason) (heatstack_stacks{reason=~"StateLost|StateRestored|CloudChanged"}) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value }} stack(s) can be neither updated nor cleaned up: {{ $labels.reason }}."
        - alert: HeatStackUnmatched
          expr: max by (namespace) (heatstack_unmatched_stacks) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} stack(s) match no running shard's selector, so they are not being run."
        - alert: HeatStackAbandoned
          expr: max by (namespace) (heatstack_abandoned_stacks) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} stack(s) have lost their HeatStack and kept their resources. See kubectl heat list -A."
        - alert: HeatStackStalled
          expr: |
            sum by (namespace, reason) (
              heatstack_stacks{state="stalled", reason!~"StateLost|StateRestored|CloudChanged|Cancelled"}
            ) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} stack(s) hold until their inputs change: {{ $labels.reason }}."
        - alert: HeatStackInternalFailure
          expr: sum by (namespace) (heatstack_failed_stacks{category="Internal"}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} stack(s) failed with category Internal. See status.failure and the operator's log."
        - alert: HeatStackStuck
          expr: max by (namespace) (heatstack_longest_reconciling_seconds) > 2 * 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A stack has been reconciling for more than two hours.
        - alert: HeatStackDeletionStuck
          expr: max by (namespace) (heatstack_longest_deleting_seconds) > 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A stack has been deleting for more than an hour.
        - alert: HeatStackDrifted
          expr: sum by (namespace) (heatstack_drifted_stacks) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The cloud differs from the template in {{ $value }} stack(s).
        - alert: HeatStackAwaitingPerson
          expr: sum by (namespace, reason) (heatstack_stacks{reason=~"AwaitingApproval|AwaitingHook"}) > 0
          for: 4h
          labels: {severity: info}
          annotations:
            summary: "{{ $value }} stack(s) wait for a person: {{ $labels.reason }}."
    # These are silent unless kube-state-metrics has the configuration in kube-state-metrics.yaml.
    - name: heatstacks-by-name
      rules:
        - alert: HeatStackStalledByName
          expr: |
            max by (namespace, stack, reason) (kube_heatstack_status_condition{type="Stalled", reason!="Cancelled"}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "HeatStack {{ $labels.namespace }}/{{ $labels.stack }} is stalled: {{ $labels.reason }}."
            description: Run kubectl heat diagnose {{ $labels.stack }} -n {{ $labels.namespace }}
        - alert: HeatStackDriftedByName
          expr: max by (namespace, stack) (kube_heatstack_status_condition{type="Drifted"}) == 1
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The cloud differs from the template of HeatStack {{ $labels.namespace }}/{{ $labels.stack }}.
