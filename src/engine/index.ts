// The engine's public interface: run, validate, plan and query. Other folders import only this file and model/, which has
// the plain data that goes in and comes out. Resource types are the exception, and are written against resource/.

// Run: one stack's life, from a desired state to objects in the cloud.
export { Stack } from './stack/stack.ts'
export type { Slot, StackOptions } from './stack/options.ts'
export type { Rest, StackMemory } from './stack/rest.ts'
export { blockOf } from './stack/blocks.ts'

// Validate: the checks that need no cloud.
export { type Validated, validateStack } from './validate/validate.ts'
export { validateOffline } from './validate/offline.ts'

// Plan: what a change, an adoption or a delete would do, without doing it.
export { cloudNeeded, type DryRunChange, dryRunChange } from './dry-run/change.ts'
export { type AdoptedResource, type AdoptionCheck, dryRunAdoption } from './dry-run/adoption.ts'
export { dryRunChecks } from './dry-run/checks.ts'
export type { PlannedResource, PlannedStack } from './dry-run/planned-resources.ts'
export { dryRunDeletion } from './dry-run/deletion.ts'
export { storedInputs } from './dry-run/stored-inputs.ts'
export { dryRunValidation } from './dry-run/validation.ts'
export { CloudChanged } from './context/connect.ts'
export { CANCELLED } from './machine/phase.ts'
export { decideDeletion } from './machine/deletion-policy.ts'
export { isDestructive } from './plan/plan.ts'

// Query: read-only answers from a stack's stored documents, or from its input.
export { type ResourceRecord, secretMasker, type StoredSnapshot, StoredStack } from './query/stored-stack.ts'
export { NOT_YET, StackGraph } from './query/stack-graph.ts'
export type { ExportedResource } from './query/export-state.ts'
export { queryParameters } from './query/parameters.ts'
export { loadStaticGraph, type StaticGraph, staticGraphFrom } from './query/static-graph.ts'
export { isNeededForOutputs, isNeededForSignals, readOwnership, takesSignals } from './query/documents.ts'
export { hasAllTexts, textsNamedBy } from './format/shared-texts.ts'
export type { SignalRouter } from './state/signal-router.ts'

// The description of resource types, for programs that list them.
export type { ResourceType } from './resource/resource-type.ts'
export type { PropertyConstraint, PropertySpec, Schema } from './resource/schema.ts'
