tests:
  - healthStatus:
      message: 'Succeeded: All resources are created'
      status: Healthy
    inputPath: testdata/succeeded.yaml
  - healthStatus:
      message: 'Progressing: Creating revision rb052bce77227'
      status: Progressing
    inputPath: testdata/progressing.yaml
  - healthStatus:
      message: 'ProgressingWithRetry: test: Test resource failed, as asked (next try at 2026-12-25T17:55:44.069Z)'
      status: Degraded
    inputPath: testdata/progressing-with-retry.yaml
  - healthStatus:
      message: 'DependencyNotReady: Waiting for HeatStack "absent", which does not exist'
      status: Progressing
    inputPath: testdata/dependency-not-ready.yaml
  - healthStatus:
      message: 'SourceNotReady: spec.template: there is no ConfigMap "absent" in namespace e2e-125f96db'
      status: Progressing
    inputPath: testdata/source-not-ready.yaml
  - healthStatus:
      message: 'AwaitingApproval: To apply 1 to create, set heatstack.dev/approve to p10c282ad8265. Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end'
      status: Degraded
    inputPath: testdata/awaiting-approval.yaml
  - healthStatus:
      message: 'AwaitingHook: Set heatstack.dev/clear-hook to pass pre-create of held. Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end'
      status: Degraded
    inputPath: testdata/awaiting-hook.yaml
  - healthStatus:
      message: 'DryRun: Dry run: 1 to create. Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end'
      status: Degraded
    inputPath: testdata/dry-run.yaml
  - healthStatus:
      message: 'Paused: spec.paused is set, so nothing starts. Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end'
      status: Degraded
    inputPath: testdata/paused.yaml
  - healthStatus:
      message: 'Invalid: template.yaml:1:106 resources.test.properties.flavour: unknown property "flavour" for OS::Heat::TestResource.'
      status: Degraded
    inputPath: testdata/invalid.yaml
  - healthStatus:
      message: 'Failed: test: Test resource failed, as asked'
      status: Degraded
    inputPath: testdata/failed.yaml
  - healthStatus:
      message: 'Cancelled: Cancelled on request'
      status: Degraded
    inputPath: testdata/cancelled.yaml
  - healthStatus:
      message: 'RolledBack: Rolled back after: test: Test resource failed, as asked'
      status: Degraded
    inputPath: testdata/rolled-back.yaml
  - healthStatus:
      message: 'CloudChanged: The stack''s resources are in project 1888ad8b145368b77b4f9dcf1a02f152 in region RegionOne, but spec.cloud leads to project c64a4af82a2c2b75525423f78cc7a450 in region RegionOne. Nothing is done until it leads there again.'
      status: Degraded
    inputPath: testdata/cloud-changed.yaml
  - healthStatus:
      message: 'StateRestored: The state is a restored copy, and the original may still be running elsewhere. It is read-only, and deleting this HeatStack leaves its resources alone. To take charge, annotate it heatstack.dev/claim=eb7ccba6-5f60-4003-aff5-73bd9918cb08'
      status: Degraded
    inputPath: testdata/state-restored.yaml
  - healthStatus:
      message: 'StateLost: The state of stack 3bc7ef07-77cf-49b3-aa9c-5fff7ca8fd5d, Secret heatstack-state-state-lost-47e3eb1618d92b82, is gone, so nothing is created or deleted. Restore it from a backup; or delete this HeatStack, which leaves its resources in the cloud, and apply it again with spec.adopt.'
      status: Degraded
    inputPath: testdata/state-lost.yaml
  - healthStatus:
      message: 'OutputConflict: spec.outputsTo: ConfigMap "taken" exists and does not belong to this stack. Delete it, or choose another name.'
      status: Degraded
    inputPath: testdata/output-conflict.yaml
  - healthStatus:
      message: 'DependencyCycle: Stacks depend on each other: dependency-cycle -> dependency-cycle'
      status: Degraded
    inputPath: testdata/dependency-cycle.yaml
  - healthStatus:
      message: Waiting for the operator to read the spec
      status: Progressing
    inputPath: testdata/new.yaml
  - healthStatus:
      message: Waiting for the operator to read the spec
      status: Progressing
    inputPath: testdata/edited.yaml
  - healthStatus:
      message: Pending deletion
      status: Progressing
    inputPath: testdata/deleting.yaml
  - healthStatus:
      message: 'Succeeded: All resources are created. Drift since 2026-12-25T16:56:09Z: The cloud differs from the template: net.'
      status: Healthy
    inputPath: testdata/drifted.yaml
