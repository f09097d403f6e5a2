# Unit tests for `promtool test rules`. manifests.test.ts puts the rules beside them.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy operator, and what people did on purpose, raise nothing
    interval: 1m
    input_series:
      - {series: 'heatstack_leader{namespace="op", lease="a", pod="1"}', values: 1x300}
      - {series: 'heatstack_leader{namespace="op", lease="a", pod="2"}', values: 0x300}
      - {series: 'heatstack_stacks{namespace="op", state="ready", reason="Succeeded"}', values: 9x300}
      - {series: 'heatstack_stacks{namespace="op", state="waiting", reason="Paused"}', values: 1x300}
      - {series: 'heatstack_stacks{namespace="op", state="stalled", reason="Cancelled"}', values: 1x300}
      - {series: 'heatstack_stacks{namespace="op", state="stalled", reason="Failed"}', values: 0x300}
      - {series: 'heatstack_failed_stacks{namespace="op", category="Cancelled"}', values: 1x300}
      - {series: 'heatstack_queue_depth{namespace="op", state="running"}', values: 5x300}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="nova", code="404"}', values: 0+60x300}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="nova", code="503"}', values: 0+1x300}
      - {series: 'heatstack_event_loop_lag_seconds_sum{namespace="op", pod="1"}', values: 0+1x300}
      - {series: 'heatstack_longest_reconciling_seconds{namespace="op"}', values: 3000x300}
      - {series: 'heatstack_longest_deleting_seconds{namespace="op"}', values: 600x300}
      - {series: 'heatstack_drifted_stacks{namespace="op"}', values: 0x300}
      - {series: 'heatstack_abandoned_stacks{namespace="op"}', values: 0x300}
      - {series: 'heatstack_unmatched_stacks{namespace="op"}', values: 0x300}
      - {series: 'heatstack_unwatched_namespaces{namespace="op"}', values: 0x300}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5h, exp_samples: []}

  - name: the operator goes away
    interval: 1m
    input_series:
      - {series: 'heatstack_leader{namespace="op", lease="a"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: HeatStackOperatorAbsent, eval_time: 14m}
      - alertname: HeatStackOperatorAbsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No heatstack-operator is being scraped. Check its Pods and its ServiceMonitor.}

  - name: one shard has no leader while another hands over
    interval: 1m
    input_series:
      - {series: 'heatstack_leader{namespace="op", lease="a", pod="1"}', values: 1x3 0x10}
      - {series: 'heatstack_leader{namespace="op", lease="a", pod="2"}', values: 0x5 1x10}
      - {series: 'heatstack_leader{namespace="op", lease="b", pod="3"}', values: 0x15}
    alert_rule_test:
      - alertname: HeatStackOperatorWithoutLeader
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: op, lease: b}
            exp_annotations: {summary: "No replica holds the Lease b, so its stacks are not being run."}

  - name: stacks that nothing runs are counted once, although two shards see them
    interval: 1m
    input_series:
      - {series: 'heatstack_abandoned_stacks{namespace="op", pod="1"}', values: 2x30}
      - {series: 'heatstack_abandoned_stacks{namespace="op", pod="2"}', values: 2x30}
      - {series: 'heatstack_unmatched_stacks{namespace="op", pod="1"}', values: 3x30}
      - {series: 'heatstack_unmatched_stacks{namespace="op", pod="2"}', values: 3x30}
      - {series: 'heatstack_unwatched_namespaces{namespace="op", pod="1"}', values: 1x30}
      - {series: 'heatstack_unwatched_namespaces{namespace="op", pod="2"}', values: 1x30}
    alert_rule_test:
      - {alertname: HeatStackAbandoned, eval_time: 10m}
      - alertname: HeatStackAbandoned
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations:
              summary: 2 stack(s) have lost their HeatStack and kept their resources. See kubectl heat list -A.
      - alertname: HeatStackUnmatched
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations: {summary: "3 stack(s) match no running shard's selector, so they are not being run."}
      - {alertname: HeatStackOperatorCannotWatch, eval_time: 4m}
      - alertname: HeatStackOperatorCannotWatch
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: op}
            exp_annotations: {summary: "The operator cannot watch 1 namespace(s), so their stacks are not being run."}

  - name: the operator struggles
    interval: 1m
    input_series:
      - {series: 'heatstack_queue_depth{namespace="op", state="retrying"}', values: 2x30}
      - {series: 'heatstack_event_loop_lag_seconds_sum{namespace="op", pod="1"}', values: 0+30x30}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="nova", code="200"}', values: 0+60x30}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="nova", code="502"}', values: 0+30x30}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="nova", code="timeout"}', values: 0+30x30}
      - {series: 'heatstack_cloud_requests_total{namespace="op", service="neutron", code="200"}', values: 0+9000x30}
    alert_rule_test:
      - {alertname: HeatStackOperatorReconcileErrors, eval_time: 10m}
      - alertname: HeatStackOperatorReconcileErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations: {summary: The operator keeps failing to reconcile 2 stack(s). Its log says why.}
      - alertname: HeatStackOperatorOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op, pod: "1"}
            exp_annotations: {summary: The event loop of 1 is behind for 50% of the time.}
      - alertname: HeatStackCloudErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op, service: nova}
            exp_annotations: {summary: 50% of the requests to nova fail.}

  - name: stacks need attention, summed over shards
    interval: 1m
    input_series:
      - {series: 'heatstack_stacks{namespace="op", pod="1", state="stalled", reason="Failed"}', values: 1x300}
      - {series: 'heatstack_stacks{namespace="op", pod="2", state="stalled", reason="Failed"}', values: 2x300}
      - {series: 'heatstack_stacks{namespace="op", state="stalled", reason="StateLost"}', values: 1x300}
      - {series: 'heatstack_stacks{namespace="op", state="waiting", reason="AwaitingApproval"}', values: 1x300}
      - {series: 'heatstack_failed_stacks{namespace="op", category="Internal"}', values: 1x300}
      - {series: 'heatstack_drifted_stacks{namespace="op"}', values: 4x300}
      - {series: 'heatstack_longest_reconciling_seconds{namespace="op"}', values: 0+60x300}
      - {series: 'heatstack_longest_deleting_seconds{namespace="op"}', values: 0+60x300}
    alert_rule_test:
      - alertname: HeatStackOutOfReach
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: op, reason: StateLost}
            exp_annotations: {summary: "1 stack(s) can be neither updated nor cleaned up: StateLost."}
      - {alertname: HeatStackStalled, eval_time: 10m}
      - alertname: HeatStackStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op, reason: Failed}
            exp_annotations: {summary: "3 stack(s) hold until their inputs change: Failed."}
      - alertname: HeatStackInternalFailure
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations:
              summary: 1 stack(s) failed with category Internal. See status.failure and the operator's log.
      - {alertname: HeatStackStuck, eval_time: 2h}
      - alertname: HeatStackStuck
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations: {summary: A stack has been reconciling for more than two hours.}
      - {alertname: HeatStackDeletionStuck, eval_time: 1h}
      - alertname: HeatStackDeletionStuck
        eval_time: 1h10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations: {summary: A stack has been deleting for more than an hour.}
      - {alertname: HeatStackDrifted, eval_time: 20m}
      - alertname: HeatStackDrifted
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: op}
            exp_annotations: {summary: The cloud differs from the template in 4 stack(s).}
      - {alertname: HeatStackAwaitingPerson, eval_time: 3h}
      - alertname: HeatStackAwaitingPerson
        eval_time: 4h1m
        exp_alerts:
          - exp_labels: {severity: info, namespace: op, reason: AwaitingApproval}
            exp_annotations: {summary: "1 stack(s) wait for a person: AwaitingApproval."}

  - name: kube-state-metrics names the stack, once however many replicas it has
    interval: 1m
    input_series:
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="web", type="Stalled", reason="Failed", pod="1"}'
        values: 1x60
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="web", type="Stalled", reason="Failed", pod="2"}'
        values: 1x60
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="web", type="Drifted", reason="InSync", pod="1"}'
        values: 0x60
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="job", type="Stalled", reason="Cancelled", pod="1"}'
        values: 1x60
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="db", type="Ready", reason="Succeeded", pod="1"}'
        values: 1x60
      - series: 'kube_heatstack_status_condition{namespace="shop", stack="db", type="Drifted", reason="Drifted", pod="1"}'
        values: 1x60
    alert_rule_test:
      - {alertname: HeatStackStalledByName, eval_time: 10m}
      - alertname: HeatStackStalledByName
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, stack: web, reason: Failed}
            exp_annotations:
              summary: "HeatStack shop/web is stalled: Failed."
              description: Run kubectl heat diagnose web -n shop
      - alertname: HeatStackDriftedByName
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, stack: db}
            exp_annotations: {summary: The cloud differs from the template of HeatStack shop/db.}
