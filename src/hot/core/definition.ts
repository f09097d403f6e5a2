import type { Place, Problem } from './template-error.ts'
import type { Term, TermDict, UNKNOWN, PathStep, Value } from '../value/value.ts'

/** A text and its place in the stack's tree of files: a normalised relative path, or a URL. */
export interface SourceFile {
  readonly path: string
  readonly text: string
  /** Came from a Secret: what `get_file` reads from it, and an environment's parameter values, are secret. */
  readonly secret?: boolean
}

/** Everything that a user gives a stack. */
export interface StackInput {
  readonly template: SourceFile
  readonly environments: readonly SourceFile[]
  readonly files: readonly SourceFile[]
  readonly parameters: TermDict
  /**
   * Those of `parameters` that come from other objects. Only new input has this, and with it the environments are checked
   * for misspelt parameters; a stored revision must load as it did when it was accepted.
   */
  readonly referenced?: ReadonlySet<string>
}

/** The pseudo parameters. A part is UNKNOWN in offline validation, and for a nested stack that does not exist yet. */
export interface StackIdentity {
  readonly name: Term
  readonly id: Term
  readonly projectId: Term
  readonly region: Term
}

/** What expressions may ask of the other resources in their stack. Any answer may be UNKNOWN. */
export interface Scope {
  reference(resource: string): Term
  /** An attribute with `path` already followed into it. Throws TemplateError for one that does not exist. */
  attribute(resource: string, name: string, path: readonly Term[]): Term
  /** Every attribute but `show`. */
  attributes(resource: string): Term
  /** The names of Nova's availability zones, for `Fn::GetAZs`. */
  availabilityZones?(): Term
}

/** Part of a template, bound to its stack's parameters and conditions. */
export interface Expression {
  /** Pure, and may be called many times. Throws TemplateError. */
  evaluate(scope: Scope): Term
  /** The nearest place to `path` within this expression that is written in a file. */
  locate(path?: readonly PathStep[]): Place
}

export type DeletionPolicy = 'Delete' | 'Retain' | 'Snapshot'
export type Hook = `${'pre' | 'post'}-${'create' | 'update' | 'delete'}`

export interface ResourceDefinition {
  readonly name: string
  readonly place: Place
  /** As the template spells it. */
  readonly declaredType: string
  readonly description?: string
  /** What the resource registry makes of it: the name of a built-in type, or a template's file. */
  readonly implementation: { readonly kind: 'builtin' | 'template'; readonly name: string }
  /** These three give a dict (or UNKNOWN, or a Secret dict); an empty one when the key is absent. */
  readonly properties: Expression
  readonly metadata: Expression
  readonly updatePolicy: Expression
  readonly deletionPolicy: DeletionPolicy
  readonly externalId: string | typeof UNKNOWN | undefined
  /** Siblings named by `depends_on` or read by a function. All exist, and there is no cycle. */
  readonly dependsOn: readonly string[]
  /** Its own condition is UNKNOWN. */
  readonly undecided?: boolean
  readonly hooks: readonly Hook[]
  readonly restrictedActions: readonly ('update' | 'replace')[]
}

/** A resource that a group or a chain generates. */
export interface Member {
  readonly name: string
  readonly type: string
  readonly properties: Term
  readonly metadata?: Term
  readonly updatePolicy?: Term
  readonly deletionPolicy?: Term
  readonly dependsOn?: readonly string[]
  /** Where the member is written within its parent's properties, such as `['resource_def']`. */
  readonly origin: readonly PathStep[]
}

/** A template that a resource's property holds or names, with the values of its parameters. */
export interface Embedding {
  readonly template: { readonly text: string; readonly secret: boolean } | { readonly path: string }
  readonly parameters: TermDict
  /** The properties that these two come from. */
  readonly from: { readonly template: string; readonly parameters: string }
}

/** What `resource_facade` gives. */
export interface Facade {
  readonly metadata: Term
  readonly updatePolicy: Term
  readonly deletionPolicy: DeletionPolicy
}

/** A value that only the cloud can check, such as a `nova.flavor` constraint. */
export interface Lookup {
  readonly kind: string
  readonly value: string
  readonly secret: boolean
  readonly place: Place
}

export type ParameterType = 'string' | 'number' | 'comma_delimited_list' | 'json' | 'boolean'

/** What a template says of a parameter for people to read. `type` has HOT's spelling in either format. */
export interface ParameterDetails {
  readonly type: ParameterType
  readonly label?: string
  readonly description?: string
  readonly hidden: boolean
}

/** An entry of `parameter_groups`. */
export interface ParameterGroup {
  readonly label?: string
  readonly description?: string
  readonly parameters: readonly string[]
}

/** One template with its parameters bound: the root stack or a nested one. */
/** An entry under an environment's `resource_registry.resources`. */
export interface RegistryEntry {
  readonly place?: Place
  readonly restrictedActions: readonly string[]
  /** By name or pattern, for the resources of its nested stack. */
  readonly resources: ReadonlyMap<string, RegistryEntry>
}

/** What validation checks of a stack's merged environments, once it knows all resources. */
export interface EnvironmentEntries {
  readonly resources: ReadonlyMap<string, RegistryEntry>
  /** The entries that have no effect, whatever resources there are. */
  readonly ineffective: readonly Problem[]
  readonly eventSinks: readonly EventSinkEntry[]
}

/** An item of an environment's `event_sinks`, as it is written. */
export interface EventSinkEntry {
  readonly value: Value
  readonly locate: (path: readonly PathStep[]) => Place
}

/** What the root stack and all that is nested in it are made from, apart from the root's parameters. */
export interface Sources extends Pick<StackInput, 'environments'> {
  /** With the root template. */
  readonly files: readonly SourceFile[]
  /** The merged `parameter_defaults`. */
  readonly defaults: TermDict
}

export interface StackDefinition {
  readonly sources: Sources
  /** The paths of the files whose text it has used so far, without those of its nested stacks. */
  readonly filesRead: readonly string[]
  /** A hidden parameter of it was given a value that was not secret before. */
  readonly hidesValues: boolean
  /** Of the root stack. */
  readonly environment: EnvironmentEntries
  /** Its template as written. A group has none. */
  readonly file: SourceFile | undefined
  /** A description or label that is not a string counts as absent, here and below. */
  readonly description: string | undefined
  readonly parameterGroups: readonly ParameterGroup[]
  readonly parameterDetails: ReadonlyMap<string, ParameterDetails>
  /** Has only the outputs that have a description. */
  readonly outputDescriptions: ReadonlyMap<string, string>
  /** Those whose condition holds. */
  readonly resources: ReadonlyMap<string, ResourceDefinition>
  /** The names of those whose condition is false. */
  readonly switchedOff: ReadonlySet<string>
  /** An output whose condition is false gives null. */
  readonly outputs: ReadonlyMap<string, Expression>
  readonly parameters: TermDict
  readonly immutableParameters: readonly string[]
  /** The parameters' custom constraints that need the cloud. */
  readonly lookups: readonly Lookup[]
  /** A resource's condition is UNKNOWN, so `resources` holds it although it may not come to exist. */
  readonly undecided: boolean
  /** Binds the template that implements one of `resources`. Throws TemplateError. */
  nest(resource: ResourceDefinition, properties: TermDict, facade: Facade, identity: StackIdentity): StackDefinition
  /** Binds a template that one of `resources` is given, as a stack of its own. Throws TemplateError. */
  embed(resource: ResourceDefinition, embedding: Embedding, facade: Facade, identity: StackIdentity): StackDefinition
  /** The stack of a group's or chain's members, under this stack's environment. Throws TemplateError. */
  assemble(resource: ResourceDefinition, members: readonly Member[], identity: StackIdentity): StackDefinition
}
