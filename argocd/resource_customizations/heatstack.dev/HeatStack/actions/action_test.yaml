discoveryTests:
  - inputPath: ../testdata/new.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: false, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: true, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: true, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/succeeded.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: false, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: false, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: false, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/progressing.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: false, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: false, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: false, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: false, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/awaiting-approval.yaml
    result:
      - {name: approve, disabled: false, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: false, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: true, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: true, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/dry-run.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: true, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: true, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/failed.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: false, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: false, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: false, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/rolled-back.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: false, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: false, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/state-restored.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: true, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: true, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: true, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}
  - inputPath: ../testdata/deleting.yaml
    result:
      - {name: approve, disabled: true, displayName: Approve the plan, iconClass: fa fa-fw fa-check, params: [{name: plan}]}
      - {name: cancel, disabled: true, displayName: Cancel, iconClass: fa fa-fw fa-stop}
      - {name: check, disabled: true, displayName: Check for drift, iconClass: fa fa-fw fa-stethoscope}
      - {name: mark-unhealthy, disabled: true, displayName: Replace a resource, iconClass: fa fa-fw fa-recycle, params: [{name: path}]}
      - {name: retry, disabled: false, displayName: Retry, iconClass: fa fa-fw fa-redo}
      - {name: rollback, disabled: true, displayName: Roll back, iconClass: fa fa-fw fa-undo}

actionTests:
  - action: cancel
    inputPath: ../testdata/progressing.yaml
    expectedOutputPath: testdata/cancel.yaml
  - action: rollback
    inputPath: ../testdata/failed.yaml
    expectedOutputPath: testdata/rollback.yaml
  - action: retry
    inputPath: ../testdata/failed.yaml
    expectedOutputPath: testdata/retry.yaml
  - action: check
    inputPath: ../testdata/succeeded.yaml
    expectedOutputPath: testdata/check.yaml
  - action: approve
    inputPath: ../testdata/awaiting-approval.yaml
    parameters: {plan: p10c282ad8265}
    expectedOutputPath: testdata/approve.yaml
  - action: approve
    inputPath: ../testdata/awaiting-approval.yaml
    expectedErrorMessage: "give the id of the plan that you have read, as status.plan.id shows it"
  - action: approve
    inputPath: ../testdata/awaiting-approval.yaml
    parameters: {plan: ""}
    expectedErrorMessage: "give the id of the plan that you have read, as status.plan.id shows it"
  - action: approve
    inputPath: ../testdata/awaiting-approval.yaml
    parameters: {plan: an-older-plan}
    expectedErrorMessage: "that is not the plan that is awaiting approval: read status.plan again"
  - action: approve
    inputPath: ../testdata/dry-run.yaml
    expectedErrorMessage: "no plan is awaiting approval"
  - action: approve
    inputPath: ../testdata/new.yaml
    expectedErrorMessage: "no plan is awaiting approval"
  - action: mark-unhealthy
    inputPath: ../testdata/succeeded.yaml
    parameters: {path: held}
    expectedOutputPath: testdata/mark-unhealthy.yaml
  - action: mark-unhealthy
    inputPath: ../testdata/succeeded.yaml
    expectedErrorMessage: "give the path of a resource, as status.resources shows it"
