import type { Caller } from '../identity/caller.ts'
import { type InputRequest, type PreparedInput, Submission } from '../input/prepare.ts'
import { previewCreate, previewUpdate } from '../input/preview.ts'
import { validateTemplate } from '../input/validate.ts'
import { Query, type QueryFields } from '../protocol/query.ts'
import { type AgentReport, readAgentReport, type ReportRequest } from '../reading/agent-reports.ts'
import type { WorkerContext } from '../reading/context.ts'
import { listEvents, showEvent } from '../reading/events.ts'
import { exportStack } from '../reading/export.ts'
import { OpenedStacks } from '../reading/opened-stack.ts'
import { listResources, metadataAt, requestedMember, showResource } from '../reading/resources.ts'
import { listOutputs, nestedStacks, showOutput, showStack } from '../reading/show.ts'
import { type HookToClear, signalResource } from '../reading/signals.ts'
import { listSnapshots, showSnapshot, type ShownSnapshot, summariseSnapshots } from '../reading/snapshots.ts'
import { softwareOf, type StackSoftware } from '../reading/software.ts'
import { environmentOf, filesOf, templateAt } from '../reading/sources.ts'
import { type StackRequest, StackView } from '../reading/stack-view.ts'
import { listResourceTypes, showResourceType, typeNamed } from '../reference/resource-types.ts'
import { listFunctions, listTemplateVersions } from '../reference/template-versions.ts'
import { templateFor } from '../reference/type-template.ts'

export interface ReferenceRequest {
  readonly caller: Caller
  readonly query: QueryFields
  readonly name: string
}

/** The answers that one stack gives to a GET. */
const DOCUMENTS = {
  stack: async (view) => ({ stack: await showStack(view) }),
  details: (view) => showStack(view, false),
  outputs: async (view) => ({ outputs: await listOutputs(view) }),
  output: async (view) => ({ output: await showOutput(view) }),
  template: (view, { flags }) => templateAt(view, view.request.path, flags.limits),
  environment: (view, { flags }) => environmentOf(view, flags.limits),
  files: filesOf,
  export: (view, { flags }) => exportStack(view, flags.limits),
  resources: async (view) => ({ resources: await listResources(view) }),
  resource: async (view) => ({ resource: await showResource(view) }),
  metadata: async (view, { flags }) => ({
    metadata: metadataAt(view, (await requestedMember(view)).path, flags.signalUrl),
  }),
  snapshots: (view, { flags }) => ({ snapshots: listSnapshots(view, flags.limits) }),
  snapshot: (view, { flags }) => ({ snapshot: showSnapshot(view, flags.limits) }),
  events: (view) => ({ events: listEvents(view) }),
  event: (view) => ({ event: showEvent(view) }),
} satisfies Record<string, (view: StackView, context: WorkerContext) => unknown>

export type StackDocument = keyof typeof DOCUMENTS

const REFERENCE = {
  types: ({ caller }, query) => ({ resource_types: listResourceTypes(caller, query) }),
  type: ({ caller, name }, query) => showResourceType(typeNamed(caller, name), query),
  typeTemplate: ({ caller, name }, query) => templateFor(typeNamed(caller, name), query.text('template_type')),
  versions: () => ({ template_versions: listTemplateVersions() }),
  functions: ({ name }, query) => ({ template_functions: listFunctions(name, query.flag('with_condition_func')) }),
} satisfies Record<string, (request: ReferenceRequest, query: Query) => unknown>

export type ReferenceDocument = keyof typeof REFERENCE

/** All that reads a template or a stack's state. A method that gives a string gives the JSON of a response. */
export class Tasks {
  readonly #context: WorkerContext
  readonly #stacks: OpenedStacks

  constructor(context: WorkerContext) {
    this.#context = context
    this.#stacks = new OpenedStacks(context)
  }

  async document(request: StackRequest & { readonly document: StackDocument }): Promise<string> {
    return JSON.stringify(await DOCUMENTS[request.document](await this.#view(request), this.#context))
  }

  async reference(request: ReferenceRequest & { readonly document: ReferenceDocument }): Promise<string> {
    return JSON.stringify(REFERENCE[request.document](request, new Query(request.query)))
  }

  async nestedStacks(request: StackRequest): Promise<ReturnType<typeof nestedStacks>> {
    return nestedStacks(await this.#view(request))
  }

  /** Throws ApiError unless the route names a resource. */
  async resourcePath(request: StackRequest): Promise<{ readonly path: string }> {
    return { path: (await requestedMember(await this.#view(request))).path }
  }

  async snapshots(request: StackRequest): Promise<ShownSnapshot[]> {
    return summariseSnapshots(await this.#view(request))
  }

  async software(request: StackRequest): Promise<StackSoftware> {
    return softwareOf(await this.#view(request))
  }

  async agentReport(request: ReportRequest): Promise<AgentReport | undefined> {
    return readAgentReport(this.#context, request)
  }

  async signal(request: StackRequest & { readonly body: string }): Promise<HookToClear | undefined> {
    return signalResource(await this.#view(request), this.#context.client, request.body)
  }

  async prepare(request: InputRequest): Promise<PreparedInput> {
    const opened = request.stack && (await this.#stacks.open(request.stack))
    return new Submission(this.#context, request, opened).prepare()
  }

  async previewCreate(request: InputRequest & { readonly base: string }): Promise<string> {
    const submission = new Submission(this.#context, request, undefined)
    return JSON.stringify({ stack: await previewCreate(submission, request.base, request.caller) })
  }

  async previewUpdate(request: InputRequest & StackRequest): Promise<string> {
    const view = await this.#view(request)
    return JSON.stringify({
      resource_changes: await previewUpdate(new Submission(this.#context, request, view.opened), view),
    })
  }

  async validate(request: InputRequest & { readonly query: QueryFields }): Promise<string> {
    const submission = new Submission(this.#context, request, undefined)
    return JSON.stringify(
      await validateTemplate(submission, request.caller, new Query(request.query), this.#context.flags.limits),
    )
  }

  async #view(request: StackRequest): Promise<StackView> {
    return new StackView(request, new Query(request.query), await this.#stacks.open(request.stack))
  }
}

export type TaskName = keyof Tasks

/** What a worker answers. An error does not keep its class between threads. */
export type Outcome =
  | { readonly kind: 'done'; readonly value: unknown }
  | { readonly kind: 'refused'; readonly status: number; readonly type: string; readonly message: string }
  | { readonly kind: 'outdated'; readonly message: string }
